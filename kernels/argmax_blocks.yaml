kernel: argmax_blocks
params: [peaks: partition(2), columns: partition(2), logits: array(2)]
grid: ["peaks.shape[0]", "peaks.shape[1]"]
requires:
  - peaks.tile[0] == peaks.tile[1] == columns.tile[0] == columns.tile[1] == 1
  - peaks.shape[0] == columns.shape[0] == logits.shape[0]
  - peaks.shape[1] == columns.shape[1] == cdiv(logits.shape[1], 128)
launches:
  - grid: [3, 3]
    args:
      peaks: {shape: [3, 3], tile: [1, 1]}
      columns: {shape: [3, 3], tile: [1, 1]}
      logits: {shape: [3, 333]}
  - grid: [1, 1]
    args:
      peaks: {shape: [1, 1], tile: [1, 1]}
      columns: {shape: [1, 1], tile: [1, 1]}
      logits: {shape: [1, 4], values: [-3, -1, -2, -1]}
