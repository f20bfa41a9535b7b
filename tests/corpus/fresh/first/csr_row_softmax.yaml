kernel: csr_row_softmax
params: [row_starts, values, T]
grid: ["len(row_starts) - 1"]
requires:
  - ascending(row_starts)
  - all(0 <= row_starts[i] <= len(values) for i in range(len(row_starts)))
  - len(values) <= 2**30
launches:
  - grid: [3]
    args:
      row_starts: {shape: [4], values: [0, 3, 3, 14]}
      values: {shape: [14]}
