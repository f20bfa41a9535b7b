params: [data: pointer, first: pointer, second: pointer]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(first)
  - zeroed(second)
