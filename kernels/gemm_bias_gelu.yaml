kernel: gemm_bias_gelu
params: [a, b, bias, c]
grid: ["cdiv(c.shape[0], 32)", "cdiv(c.shape[1], 32)"]
requires:
  - a.shape[0] == c.shape[0] and a.shape[1] == b.shape[0]
  - b.shape[1] == bias.shape[0] == c.shape[1]
launches:
  - grid: [2, 3]
    args: {a: {shape: [35, 40]}, b: {shape: [40, 70]}, bias: {shape: [70]}, c: {shape: [35, 70]}}
