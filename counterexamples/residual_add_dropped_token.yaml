kernel: residual_add_dropped_token
params: [residual: partition(1), x: array(1)]
grid: ["cdiv(residual.shape[0], 128)"]
requires:
  - residual.tile[0] == 128
  - x.shape[0] == residual.shape[0]
