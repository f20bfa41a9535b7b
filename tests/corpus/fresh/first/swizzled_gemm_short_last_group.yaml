kernel: swizzled_gemm_short_last_group
params: [a, b, bias, c, beta, T, GROUP]
grid: ["cdiv(c.shape[0], T) * cdiv(c.shape[1], T)"]
requires:
  - a.shape[0] == c.shape[0]
  - a.shape[1] == b.shape[0]
  - b.shape[1] == c.shape[1]
  - len(bias) == c.shape[1]
launches:
  - grid: [6]
    args:
      a: {shape: [40, 16]}
      b: {shape: [16, 32]}
      bias: {shape: [32]}
      c: {shape: [40, 32]}
      beta: 0.5
