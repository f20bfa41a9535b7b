kernel: rope_token_missing_tail_mask
params: [x: pointer, frequencies: array(1), position: array(1)]
grid: [any]
requires:
  - 1 <= frequencies.shape[0] <= 32
  - position.shape[0] == 1
