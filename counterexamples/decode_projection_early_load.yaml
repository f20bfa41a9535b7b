kernel: decode_projection_early_load
params: [hidden, weights, out]
grid: ["cdiv(out.shape[0], 16)", "cdiv(out.shape[1], 32)"]
requires:
  - hidden.shape[0] == out.shape[0] and weights.shape[1] == out.shape[1]
  - 1 <= hidden.shape[1] == weights.shape[0]
  - out.shape[1] <= 2**20
launches:
  - grid: [2, 3]
    args: {hidden: {shape: [20, 150]}, weights: {shape: [150, 70]}, out: {shape: [20, 70]}}
