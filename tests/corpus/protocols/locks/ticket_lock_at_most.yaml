params: [data: pointer, flag: pointer, next: pointer]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(flag)
  - zeroed(next)
launches:
  - grid: [3]
    args: {data: {elements: 64}, flag: {elements: 64}, next: {elements: 64}}
