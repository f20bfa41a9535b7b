kernel: gemm_persistent
params: [c: partition(2), a: array(2), b: array(2)]
grid: [any]
requires:
  - c.tile[0] == c.tile[1] == 32
  - a.shape[0] == c.shape[0] and a.shape[1] == b.shape[0] and b.shape[1] == c.shape[1]
  - grid[0] <= cdiv(c.shape[0], 32) * cdiv(c.shape[1], 32)
launches:
  - grid: [5]
    args: {c: {shape: [170, 70], tile: [32, 32]}, a: {shape: [170, 40]}, b: {shape: [40, 70]}}
