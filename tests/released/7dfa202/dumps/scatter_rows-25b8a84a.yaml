kernel: scatter_rows
params: [out, rows, slots, WIDTH: constant]
grid: [any, 1, 1]
requires:
  - distinct(slots)  # else two blocks race on `out` at scatter.py:10
  - grid[0] <= slots.shape[0]  # else two blocks race on `out` at scatter.py:10
launches:
  - {grid: [3, 1, 1], args: {out: {shape: [8, 16], stride: [16, 1]}, rows: {shape: [3, 16], stride: [16, 1]}, slots: {shape: [3], stride: [1], values: [5, 0, 2]}}}
