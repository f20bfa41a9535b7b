kernel: layernorm
params: [x, gain, bias, out, means, rstds, eps, TILE: constant]
grid: ["x.shape[0]"]
requires:
  - out.shape[0] == means.shape[0] == rstds.shape[0] == x.shape[0]
  - out.shape[1] == gain.shape[0] == bias.shape[0] == x.shape[1]
launches:
  - grid: [5]
    args:
      x: {shape: [5, 300]}
      gain: {shape: [300]}
      bias: {shape: [300]}
      out: {shape: [5, 300], stride: [304, 1]}
      means: {shape: [5]}
      rstds: {shape: [5]}
      eps: 0.00001
