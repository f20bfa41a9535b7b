params: [data: pointer, flag: pointer]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(flag)
  - grid[0] <= 8
launches:
  - grid: [3]
    args: {data: {elements: 64}, flag: {elements: 64}}
