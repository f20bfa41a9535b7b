kernel: embedding_lookup
params: [out: partition(2), table: array(2), ids: array(1)]
grid: ["out.shape[0]", "cdiv(out.shape[1], 64)"]
requires:
  - out.tile[0] == 1 and out.tile[1] == 64
  - ids.shape[0] == out.shape[0] and table.shape[1] == out.shape[1]
  - all(0 <= ids[t] < table.shape[0] for t in range(ids.shape[0]))
launches:
  - grid: [6, 2]
    args:
      out: {shape: [6, 72], tile: [1, 64]}
      table: {shape: [9, 72]}
      ids: {shape: [6], values: [4, 0, 4, 8, 1, 0]}
