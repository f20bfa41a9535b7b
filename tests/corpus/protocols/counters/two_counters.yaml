params: [part: pointer, sums: pointer, inner: pointer, outer: pointer]
grid: [any]
requires:
  - grid[0] <= 4096
  - grid[0] % 4 == 0
  - zeroed(inner)
  - zeroed(outer)
launches:
  - grid: [8]
    args: {part: {elements: 4096}, sums: {elements: 4096}, inner: {elements: 4096}, outer: {elements: 4096}}
