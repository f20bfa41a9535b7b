params: [data: pointer, count: pointer]
grid: [any, any]
requires:
  - grid[0] <= 17
  - grid[1] <= 64
  - zeroed(count)
