kernel: triton_attention
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: ["cdiv(length, 32)", any]
requires:
  - 1 <= length <= 2**24 and grid[1] <= 65535
  - len(q) == len(k) == len(v) == len(out) == grid[1] * length * 32
outputs: [out]
launches:
  - grid: [3, 2]
    args:
      q: {shape: [2, 70, 32]}
      k: {shape: [2, 70, 32]}
      v: {shape: [2, 70, 32]}
      out: {shape: [2, 70, 32]}
      length: 70
      scale: 0.25
