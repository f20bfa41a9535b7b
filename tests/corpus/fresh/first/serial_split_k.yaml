kernel: serial_split_k
params: [a, b, c, turn, splits, T]
grid: ["cdiv(c.shape[0], T)", "cdiv(c.shape[1], T)", "splits"]
requires:
  - a.shape[0] == c.shape[0]
  - a.shape[1] == b.shape[0]
  - b.shape[1] == c.shape[1]
  - zeroed(turn)
  - len(turn) >= grid[0] * grid[1]
  - 1 <= splits <= 64
launches:
  - grid: [2, 1, 3]
    args:
      a: {shape: [20, 48]}
      b: {shape: [48, 16]}
      c: {shape: [20, 16]}
      turn: {shape: [2], values: [0, 0]}
      splits: 3
