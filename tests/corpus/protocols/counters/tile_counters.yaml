params: [data: pointer, flag: pointer, out: pointer, n]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(flag)
  - 1 <= n <= 64
launches:
  - grid: [4]
    args: {data: {elements: 64}, flag: {elements: 64}, out: {elements: 64}, n: 2}
