kernel: add_rmsnorm
params: [out: partition(2), residual: array(2), x: array(2), gain: array(1), eps: scalar]
grid: ["out.shape[0]"]
requires:
  - out.tile[0] == 1 and out.tile[1] == 256
  - residual.shape[0] == x.shape[0] == out.shape[0]
  - 1 <= residual.shape[1] == x.shape[1] == gain.shape[0] == out.shape[1] <= 256
launches:
  - grid: [5]
    args:
      out: {shape: [5, 200], tile: [1, 256]}
      residual: {shape: [5, 200]}
      x: {shape: [5, 200]}
      gain: {shape: [200]}
      eps: 0.000001
