kernel: residual_add
params: [residual: array(2), x: array(2)]
grid: ["cdiv(x.shape[0], 4)", "cdiv(x.shape[1], 64)"]
requires:
  - residual.shape[0] == x.shape[0] and residual.shape[1] == x.shape[1]
launches:
  - grid: [3, 2]
    args: {residual: {shape: [9, 70], stride: [72, 1]}, x: {shape: [9, 70]}}
