kernel: moe_finalize
params: [y, rows, gates, out]
grid: ["out.shape[0]", "cdiv(out.shape[1], 64)"]
requires:
  - rows.shape[0] == gates.shape[0] == out.shape[0] and rows.shape[1] == gates.shape[1] == 2
  - y.shape[1] == out.shape[1]
  - all(0 <= rows[t, p] < y.shape[0] for t in range(rows.shape[0]) for p in range(2))
launches:
  - grid: [5, 2]
    args:
      y: {shape: [10, 80]}
      rows: {shape: [5, 2], values: [0, 4, 7, 1, 5, 8, 2, 9, 6, 3]}
      gates: {shape: [5, 2]}
      out: {shape: [5, 80]}
