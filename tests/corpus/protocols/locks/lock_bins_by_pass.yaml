params: [data: pointer, flag: pointer, keys: pointer, n]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(flag)
  - 1 <= n <= 1024
  - all(0 <= keys[i] < 16 for i in range(n))
launches:
  - grid: [3]
    args: {data: {elements: 64}, flag: {elements: 64}, keys: {elements: 2, values: [3, 3]}, n: 2}
