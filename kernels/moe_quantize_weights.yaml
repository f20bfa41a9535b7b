kernel: moe_quantize_weights
params: [weights, codes, scales]
grid: ["weights.shape[0]", "cdiv(weights.shape[1], 32)", "cdiv(weights.shape[2], 64)"]
requires:
  - codes.shape[0] == scales.shape[0] == weights.shape[0]
  - codes.shape[1] == scales.shape[1] == weights.shape[1]
  - 16 * scales.shape[2] == 2 * codes.shape[2] == weights.shape[2]
launches:
  - grid: [2, 2, 2]
    args:
      weights: {shape: [2, 35, 80]}
      codes: {shape: [2, 35, 40]}
      scales: {shape: [2, 35, 5]}
