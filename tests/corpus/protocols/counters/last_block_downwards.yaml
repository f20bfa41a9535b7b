params: [data: pointer, flag: pointer, out: pointer]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(flag)
  - out[1] == grid[0]
launches:
  - grid: [3]
    args: {data: {elements: 64}, flag: {elements: 64}, out: {elements: 2, values: [0, 3]}}
