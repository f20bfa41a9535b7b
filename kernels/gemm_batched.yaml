kernel: gemm_batched
params: [a, b, c]
grid: ["cdiv(c.shape[1], 32)", "cdiv(c.shape[2], 32)", "c.shape[0]"]
requires:
  - a.shape[0] == b.shape[0] == c.shape[0]
  - a.shape[1] == c.shape[1] and a.shape[2] == b.shape[1] and b.shape[2] == c.shape[2]
launches:
  - grid: [2, 2, 3]
    args: {a: {shape: [3, 35, 21]}, b: {shape: [3, 21, 50]}, c: {shape: [3, 35, 50]}}
