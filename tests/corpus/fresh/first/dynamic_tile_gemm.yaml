kernel: dynamic_tile_gemm
params: [a, b, c, next_tile, workers, T]
grid: ["workers"]
requires:
  - a.shape[0] == c.shape[0]
  - a.shape[1] == b.shape[0]
  - b.shape[1] == c.shape[1]
  - zeroed(next_tile)
  - len(next_tile) == 1
  - 1 <= workers <= 1024
launches:
  - grid: [2]
    args:
      a: {shape: [40, 16]}
      b: {shape: [16, 32]}
      c: {shape: [40, 32]}
      next_tile: {shape: [1], values: [0]}
      workers: 2
