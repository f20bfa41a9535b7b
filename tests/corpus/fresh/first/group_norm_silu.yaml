kernel: group_norm_silu
params: [x, gamma, y, moments, groups, eps, T]
grid: ["x.shape[0] * groups"]
requires:
  - x.shape[0] == y.shape[0] and x.shape[1] == y.shape[1] and x.shape[2] == y.shape[2]
  - groups >= 1
  - x.shape[1] % groups == 0
  - len(moments) == 2 * grid[0]
  - len(gamma) == x.shape[1]
launches:
  - grid: [4]
    args:
      x: {shape: [2, 4, 20]}
      gamma: {shape: [4]}
      y: {shape: [2, 4, 20]}
      moments: {shape: [8]}
      groups: 2
      eps: 0.001
