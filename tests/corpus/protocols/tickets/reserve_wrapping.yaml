params: [data: pointer, flag: pointer, sizes: pointer]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(flag)
  - all(0 <= sizes[i] <= 8 for i in range(grid[0]))
launches:
  - grid: [3]
    args: {data: {elements: 64}, flag: {elements: 64}, sizes: {elements: 3, values: [2, 3, 1]}}
