params: [out: pointer, width: scalar]
grid: [any]
requires:
  - grid[0] < 2**28
  - 2 <= width <= 11 and width % 4 == 0
