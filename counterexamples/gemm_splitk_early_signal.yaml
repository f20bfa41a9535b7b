kernel: gemm_splitk_early_signal
params: [a, b, c, turns]
grid: ["cdiv(c.shape[0], 32)", "cdiv(c.shape[1], 32)", any]
requires:
  - a.shape[0] == c.shape[0] and a.shape[1] == b.shape[0] and b.shape[1] == c.shape[1]
  - turns.shape[0] == grid[0] * grid[1]
  - zeroed(turns)
