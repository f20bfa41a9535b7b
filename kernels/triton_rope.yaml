kernel: triton_rope
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: [any]
requires:
  - 1 <= heads <= 8
  - len(x) == grid[0] * heads * 64
  - len(cos) == len(sin) == grid[0] * 32
launches:
  - grid: [3]
    args:
      x: {shape: [3, 6, 64]}
      cos: {shape: [3, 32]}
      sin: {shape: [3, 32]}
      heads: 6
