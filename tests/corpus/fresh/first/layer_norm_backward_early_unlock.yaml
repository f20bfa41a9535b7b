kernel: layer_norm_backward_early_unlock
params: [x, dy, weight, rstd, dx, dw, db, locks, T]
grid: ["x.shape[0]"]
requires:
  - x.shape[0] == dy.shape[0] and x.shape[1] == dy.shape[1]
  - x.shape[0] == dx.shape[0] and x.shape[1] == dx.shape[1]
  - x.shape[1] <= T
  - dw.shape[0] == db.shape[0] and dw.shape[1] == db.shape[1]
  - dw.shape[1] == x.shape[1]
  - dw.shape[0] >= 1
  - len(locks) == 2 * dw.shape[0]
  - zeroed(locks)
launches:
  - grid: [4]
    args:
      x: {shape: [4, 24]}
      dy: {shape: [4, 24]}
      weight: {shape: [24]}
      rstd: {shape: [4]}
      dx: {shape: [4, 24]}
      dw: {shape: [2, 24]}
      db: {shape: [2, 24]}
      locks: {shape: [4], values: [0, 0, 0, 0]}
