kernel: rms_norm_backward
params: [x, dy, weight, rstd, dx, dw_parts, workers, T]
grid: ["workers"]
requires:
  - x.shape[0] == dy.shape[0] and x.shape[1] == dy.shape[1]
  - x.shape[0] == dx.shape[0] and x.shape[1] == dx.shape[1]
  - 1 <= x.shape[1] <= T
  - x.shape[0] <= 2**30
  - 1 <= workers <= 4096
  - len(dw_parts) == workers * x.shape[1]
launches:
  - grid: [2]
    args:
      x: {shape: [5, 24]}
      dy: {shape: [5, 24]}
      weight: {shape: [24]}
      rstd: {shape: [5]}
      dx: {shape: [5, 24]}
      dw_parts: {shape: [48]}
      workers: 2
