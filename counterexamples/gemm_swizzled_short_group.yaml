kernel: gemm_swizzled_short_group
params: [a, b, c, GROUP: constant]
grid: ["cdiv(c.shape[0], 32) * cdiv(c.shape[1], 32)"]
requires:
  - a.shape[0] == c.shape[0] and a.shape[1] == b.shape[0] and b.shape[1] == c.shape[1]
