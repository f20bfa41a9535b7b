kernel: logits_shard
params: [hidden, weights, logits, start]
grid: ["cdiv(logits.shape[0], 16)", "cdiv(weights.shape[1], 32)"]
requires:
  - hidden.shape[0] == logits.shape[0]
  - 1 <= hidden.shape[1] == weights.shape[0]
  - 0 <= start and start + weights.shape[1] <= logits.shape[1] <= 2**20
launches:
  - grid: [2, 2]
    args: {hidden: {shape: [20, 150]}, weights: {shape: [150, 45]}, logits: {shape: [20, 100]}, start: 45}
