kernel: embedding_lookup_overflow
params: [out: pointer, table: array(2), ids: array(1)]
grid: ["ids.shape[0]", "cdiv(table.shape[1], 64)"]
requires:
  - all(0 <= ids[t] < table.shape[0] for t in range(ids.shape[0]))
