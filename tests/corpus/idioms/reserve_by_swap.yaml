params: [top, sizes, out]
grid: ["sizes.shape[0]"]
requires:
  - grid[0] <= 2**20
  - top.shape[0] == 1
  - zeroed(top)
  - all(1 <= sizes[i] <= 16 for i in range(sizes.shape[0]))
