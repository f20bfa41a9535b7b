kernel: paged_decode_split_kv_head_stride
params: [q, k_pages, v_pages, table, lengths, partial, lse, scale, G, PAGE, D]
grid: ["q.shape[0]", "k_pages.shape[1]", "partial.shape[1]"]
requires:
  - q.shape[1] == G * k_pages.shape[1]
  - k_pages.shape[0] == v_pages.shape[0] and k_pages.shape[1] == v_pages.shape[1]
  - k_pages.shape[2] == v_pages.shape[2] and k_pages.shape[3] == v_pages.shape[3]
  - len(lengths) == q.shape[0]
  - table.shape[0] == q.shape[0]
  - all(0 <= lengths[i] <= min(PAGE * table.shape[1], 2**24) for i in range(len(lengths)))
  - all(0 <= table[i, j] < k_pages.shape[0] for i in range(table.shape[0]) for j in range(table.shape[1]))
  - partial.shape[0] == q.shape[0]
  - partial.shape[2] == q.shape[1]
  - partial.shape[3] == D
  - len(lse) == q.shape[0] * q.shape[1] * partial.shape[1]
launches:
  - grid: [2, 2, 2]
    args:
      q: {shape: [2, 16, 32]}
      k_pages: {shape: [6, 2, 16, 32]}
      v_pages: {shape: [6, 2, 16, 32]}
      table: {shape: [2, 3], values: [4, 1, 0, 2, 5, 3]}
      lengths: {shape: [2], values: [40, 20]}
      partial: {shape: [2, 2, 16, 32]}
      lse: {shape: [64]}
      scale: 0.2
