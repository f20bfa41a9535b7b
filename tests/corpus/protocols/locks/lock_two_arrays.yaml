params: [data: pointer, first: pointer, second: pointer]
grid: [any]
requires:
  - grid[0] <= 4096
  - zeroed(first)
  - zeroed(second)
launches:
  - grid: [3]
    args: {data: {elements: 4096}, first: {elements: 4096}, second: {elements: 4096}}
