params: [queue, x, out, rows]
grid: [any]
requires:
  - grid[0] <= 4096
  - queue.shape[0] == 1
  - zeroed(queue)
  - rows == x.shape[0] == out.shape[0] <= 2**24
