kernel: gemm_splitk_atomic
params: [a, b, c]
grid: ["cdiv(c.shape[0], 32)", "cdiv(c.shape[1], 32)", any]
requires:
  - a.shape[0] == c.shape[0] and a.shape[1] == b.shape[0] and b.shape[1] == c.shape[1]
launches:
  - grid: [2, 2, 3]
    args: {a: {shape: [35, 100]}, b: {shape: [100, 50]}, c: {shape: [35, 50]}}
