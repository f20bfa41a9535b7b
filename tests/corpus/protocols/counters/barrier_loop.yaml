params: [data: pointer, flag: pointer, n]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(flag)
  - 1 <= n <= 1024
launches:
  - grid: [3]
    args: {data: {elements: 64}, flag: {elements: 64}, n: 3}
