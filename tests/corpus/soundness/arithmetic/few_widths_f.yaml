params: [out: pointer, width: scalar]
grid: [any]
requires:
  - grid[0] < 2**28
  - 3 <= width <= 4
