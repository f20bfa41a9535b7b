params: [data: pointer, count: pointer]
grid: [any, any]
requires:
  - grid[0] <= 7
  - grid[1] <= 64
  - zeroed(count)
launches:
  - grid: [3, 2]
    args: {data: {elements: 65536}, count: {elements: 4096}}
