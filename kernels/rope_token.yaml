kernel: rope_token
params: [x: pointer, frequencies: array(1), position: array(1)]
grid: [any]
requires:
  - 1 <= frequencies.shape[0] <= 32
  - position.shape[0] == 1
  - len(x) >= 2 * frequencies.shape[0] * grid[0]
launches:
  - grid: [3]
    args: {x: {elements: 144}, frequencies: {shape: [24]}, position: {shape: [1], values: [13]}}
