kernel: decode_norm
params: [x, gain, hidden, eps, TILE: constant]
grid: ["x.shape[0]"]
requires:
  - hidden.shape[0] == x.shape[0]
  - hidden.shape[1] == gain.shape[0] == x.shape[1]
launches:
  - grid: [5]
    args: {x: {shape: [5, 300]}, gain: {shape: [300]}, hidden: {shape: [5, 300], stride: [304, 1]}, eps: 0.00001}
