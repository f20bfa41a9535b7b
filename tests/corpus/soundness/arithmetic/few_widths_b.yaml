params: [out: pointer, width: scalar]
grid: [any]
requires:
  - grid[0] < 2**28
  - width == 3 or width == 4 or width == 8
