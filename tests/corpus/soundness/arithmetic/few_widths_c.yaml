params: [out: pointer, width: scalar]
grid: [any]
requires:
  - grid[0] < 2**28
  - width == 2 or width == 4 or 8 <= width <= 9
