kernel: gemm_swizzled
params: [a, b, c, GROUP: constant]
grid: ["cdiv(c.shape[0], 32) * cdiv(c.shape[1], 32)"]
requires:
  - a.shape[0] == c.shape[0] and a.shape[1] == b.shape[0] and b.shape[1] == c.shape[1]
launches:
  - grid: [18]
    args: {a: {shape: [170, 40]}, b: {shape: [40, 70]}, c: {shape: [170, 70], stride: [72, 1]}}
  - grid: [1]
    args: {a: {shape: [3, 5]}, b: {shape: [5, 7]}, c: {shape: [3, 7]}}
