kernel: max_pool_backward
params: [dy, winner, dx, size, stride, T]
grid: ["cdiv(dy.shape[1] * dy.shape[2], T)", "dy.shape[0]"]
requires:
  - dy.shape[0] == winner.shape[0] and dy.shape[1] == winner.shape[1] and dy.shape[2] == winner.shape[2]
  - dy.shape[0] == dx.shape[0]
  - 1 <= size <= stride <= 16
  - dx.shape[1] >= size
  - dx.shape[2] >= size
  - dy.shape[1] == (dx.shape[1] - size) // stride + 1
  - dy.shape[2] == (dx.shape[2] - size) // stride + 1
  - all(0 <= winner[p, i, j] < size * size for p in range(dy.shape[0]) for i in range(dy.shape[1]) for j in range(dy.shape[2]))
launches:
  - grid: [2, 2]
    args:
      dy: {shape: [2, 3, 3]}
      winner: {shape: [2, 3, 3], values: [0, 1, 2, 3, 0, 1, 2, 3, 0, 3, 2, 1, 0, 3, 2, 1, 0, 3]}
      dx: {shape: [2, 6, 6]}
      size: 2
      stride: 2
