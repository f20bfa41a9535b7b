params: [out: pointer, rows: array(1), pitch: scalar]
grid: [any]
requires:
  - rows.stride[0] == 1
  - grid[0] <= 1024
  - pitch == 2
  - all(0 <= rows[g] for g in range(len(rows)))
