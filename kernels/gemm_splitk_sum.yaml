kernel: gemm_splitk_sum
params: [c: partition(2), partials: array(3)]
grid: ["cdiv(c.shape[0], 32)", "cdiv(c.shape[1], 32)"]
requires:
  - c.tile[0] == c.tile[1] == 32
  - partials.shape[1] == c.shape[0] and partials.shape[2] == c.shape[1]
launches:
  - grid: [2, 2]
    args: {c: {shape: [35, 50], tile: [32, 32]}, partials: {shape: [3, 35, 50]}}
