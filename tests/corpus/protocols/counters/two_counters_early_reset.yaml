params: [part: pointer, sums: pointer, inner: pointer, outer: pointer]
grid: [any]
requires:
  - grid[0] <= 4096
  - grid[0] % 4 == 0
  - zeroed(inner)
  - zeroed(outer)
