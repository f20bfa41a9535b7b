kernel: sparse_triangular_solve
params: [row_starts, columns, values, diagonal, x, solved, T]
grid: ["x.shape[0]"]
requires:
  - len(row_starts) == x.shape[0] + 1
  - ascending(row_starts)
  - all(0 <= row_starts[i] <= len(columns) for i in range(len(row_starts)))
  - len(values) == len(columns)
  - x.shape[1] <= T
  - len(solved) == x.shape[0]
  - zeroed(solved)
  - all(0 <= columns[p] < r for r in range(x.shape[0]) for p in range(row_starts[r], row_starts[r + 1]))
launches:
  - grid: [3]
    args:
      row_starts: {shape: [4], values: [0, 0, 1, 3]}
      columns: {shape: [3], values: [0, 0, 1]}
      values: {shape: [3]}
      diagonal: {shape: [3]}
      x: {shape: [3, 8]}
      solved: {shape: [3], values: [0, 0, 0]}
