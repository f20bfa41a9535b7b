kernel: triton_cumsum_no_barrier
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: [any]
requires:
  - 1 <= width <= 2**30
  - len(x) == len(out) == grid[0] * width
outputs: [out]
launches:
  - grid: [2]
    args:
      x: {shape: [2, 300]}
      out: {shape: [2, 300]}
      width: 300
