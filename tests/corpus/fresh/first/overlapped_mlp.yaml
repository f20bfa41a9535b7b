kernel: overlapped_mlp
params: [x, w1, w2, hidden, out, done, T]
grid: ["cdiv(hidden.shape[1], T) + cdiv(out.shape[1], T)", "cdiv(x.shape[0], T)"]
requires:
  - zeroed(done)
  - len(done) == grid[1]
  - x.shape[0] == hidden.shape[0]
  - x.shape[0] == out.shape[0]
  - w1.shape[0] == x.shape[1]
  - w1.shape[1] == hidden.shape[1]
  - w2.shape[0] == hidden.shape[1]
  - w2.shape[1] == out.shape[1]
launches:
  - grid: [3, 2]
    args:
      x: {shape: [20, 16]}
      w1: {shape: [16, 32]}
      w2: {shape: [32, 16]}
      hidden: {shape: [20, 32]}
      out: {shape: [20, 16]}
      done: {shape: [2], values: [0, 0]}
