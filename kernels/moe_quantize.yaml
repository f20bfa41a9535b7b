kernel: moe_quantize
params: [x, rows, codes, scales]
grid: ["x.shape[0]", "cdiv(x.shape[1], 64)", 2]
requires:
  - rows.shape[0] == x.shape[0] and rows.shape[1] == 2
  - scales.shape[0] == codes.shape[0] and 16 * scales.shape[1] == 2 * codes.shape[1] == x.shape[1]
  - all(0 <= rows[t, p] < codes.shape[0] for t in range(rows.shape[0]) for p in range(2))
  - distinct(rows)
launches:
  - grid: [5, 2, 2]
    args:
      x: {shape: [5, 80]}
      rows: {shape: [5, 2], values: [0, 4, 7, 1, 5, 8, 2, 9, 6, 3]}
      codes: {shape: [10, 40]}
      scales: {shape: [10, 5]}
