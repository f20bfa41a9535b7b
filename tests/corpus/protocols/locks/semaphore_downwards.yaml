params: [data: pointer, flag: pointer]
grid: [any, any]
requires:
  - grid[0] <= 4096
  - grid[1] <= 4096
  - zeroed(flag)
launches:
  - grid: [2, 3]
    args: {data: {elements: 64}, flag: {elements: 64}}
