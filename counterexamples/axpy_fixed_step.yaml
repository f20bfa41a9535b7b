kernel: axpy_fixed_step
params: [x, y, alpha, TILE: constant]
grid: [any]
requires:
  - x.shape[0] == y.shape[0]
