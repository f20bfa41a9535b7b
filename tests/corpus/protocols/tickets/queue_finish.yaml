params: [data: pointer, flag: pointer, done: pointer, n]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(flag)
  - zeroed(done)
  - 1 <= n <= 2**20
launches:
  - grid: [3]
    args: {data: {elements: 64}, flag: {elements: 64}, done: {elements: 64}, n: 6}
