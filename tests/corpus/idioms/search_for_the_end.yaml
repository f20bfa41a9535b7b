params: [x, starts, tile_starts, out]
grid: [any]
requires:
  - grid[0] <= 2**20
  - 2 <= starts.shape[0] == tile_starts.shape[0] <= 4096
  - ascending(starts)
  - ascending(tile_starts)
  - tile_starts[0] == 0
  - all(0 <= starts[i] <= 2**24 for i in range(starts.shape[0]))
  - all(0 <= tile_starts[i] <= 2**20 for i in range(starts.shape[0]))
