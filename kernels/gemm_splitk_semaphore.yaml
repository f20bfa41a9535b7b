kernel: gemm_splitk_semaphore
params: [a, b, c, turns]
grid: ["cdiv(c.shape[0], 32)", "cdiv(c.shape[1], 32)", any]
requires:
  - a.shape[0] == c.shape[0] and a.shape[1] == b.shape[0] and b.shape[1] == c.shape[1]
  - turns.shape[0] == grid[0] * grid[1]
  - zeroed(turns)
launches:
  - grid: [2, 2, 3]
    args:
      a: {shape: [35, 100]}
      b: {shape: [100, 50]}
      c: {shape: [35, 50]}
      turns: {shape: [4], values: [0, 0, 0, 0]}
