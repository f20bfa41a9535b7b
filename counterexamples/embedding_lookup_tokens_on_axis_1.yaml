kernel: embedding_lookup_tokens_on_axis_1
params: [table, ids, out]
grid: ["cdiv(out.shape[1], 64)", "ids.shape[0]"]
requires:
  - ids.shape[0] == out.shape[0] and table.shape[1] == out.shape[1]
  - all(0 <= ids[t] < table.shape[0] for t in range(ids.shape[0]))
launches:
  - grid: [2, 6]
    args:
      table: {shape: [9, 72]}
      ids: {shape: [6], values: [4, 0, 4, 8, 1, 0]}
      out: {shape: [6, 72]}
