kernel: add_rms_norm_in_place
params: [x, residual, weight, workers, eps, T]
grid: ["workers"]
requires:
  - x.shape[0] == residual.shape[0] and x.shape[1] == residual.shape[1]
  - len(weight) == x.shape[1]
  - 1 <= workers <= 4096
  - x.shape[0] <= 2**30
launches:
  - grid: [2]
    args:
      x: {shape: [3, 40]}
      residual: {shape: [3, 40]}
      weight: {shape: [40]}
      workers: 2
      eps: 0.001
