params: [data: pointer]
grid: [any]
requires:
  - grid[0] <= 4096
