params: [data: pointer, flag: pointer, tiles: scalar]
grid: [any]
requires:
  - grid[0] <= 4096
  - tiles <= 4096
  - zeroed(flag)
launches:
  - grid: [3]
    args: {data: {elements: 4096}, flag: {elements: 4096}, tiles: 3}
