kernel: embedding_lookup_padding_id
params: [table, ids, out]
grid: ["ids.shape[0]"]
requires:
  - ids.shape[0] == out.shape[0] and table.shape[1] == out.shape[1] == 64
  - all(-1 <= ids[t] < table.shape[0] for t in range(ids.shape[0]))
launches:
  - grid: [4]
    args:
      table: {shape: [9, 64]}
      ids: {shape: [4], values: [4, 0, 8, -1]}
      out: {shape: [4, 64]}
