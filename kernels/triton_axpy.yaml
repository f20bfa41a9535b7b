kernel: triton_axpy
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: ["cdiv(count, 256)"]
requires:
  - len(x) == len(y) == count
launches:
  - grid: [3]
    args:
      x: {shape: [700]}
      y: {shape: [700]}
      count: 700
      alpha: 1.5
