kernel: embedding_cache_insert
params: [new_keys, new_rows, keys, rows, slot_of, D]
grid: ["len(new_keys)"]
requires:
  - all(new_keys[i] > 0 for i in range(len(new_keys)))
  - 1 <= len(keys) <= 2**28
  - rows.shape[0] == len(keys)
  - rows.shape[1] == D
  - len(slot_of) == len(new_keys)
  - new_rows.shape[0] == len(new_keys)
launches:
  - grid: [3]
    args:
      new_keys: {shape: [3], values: [5, 13, 5]}
      new_rows: {shape: [3, 16]}
      keys: {shape: [8], values: [0, 0, 0, 0, 0, 0, 0, 0]}
      rows: {shape: [8, 16]}
      slot_of: {shape: [3]}
