params: [data: pointer, flag: pointer, tiles: scalar]
grid: [any]
requires:
  - grid[0] <= 4096
  - tiles <= 4096
  - zeroed(flag)
