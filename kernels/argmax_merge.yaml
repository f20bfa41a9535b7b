kernel: argmax_merge
params: [tokens: partition(1), peaks: array(2), columns: array(2)]
grid: ["tokens.shape[0]"]
requires:
  - tokens.tile[0] == 1
  - peaks.shape[0] == columns.shape[0] == tokens.shape[0]
  - 1 <= peaks.shape[1] == columns.shape[1] <= 64
launches:
  - grid: [2]
    args:
      tokens: {shape: [2], tile: [1]}
      peaks: {shape: [2, 3], values: [-4, -2, -2, 1, 0, 5]}
      columns: {shape: [2, 3], values: [17, 200, 301, 90, 128, 332]}
