kernel: qk_norm
params: [qkv: array(2), q_gain: array(1), k_gain: array(1), q_heads: scalar, eps: scalar]
grid: ["qkv.shape[0]", any]
requires:
  - 0 <= q_heads <= grid[1] <= qkv.shape[1] // 32
  - q_gain.shape[0] == k_gain.shape[0] == 32
launches:
  - grid: [3, 5]
    args:
      qkv: {shape: [3, 224]}
      q_gain: {shape: [32]}
      k_gain: {shape: [32]}
      q_heads: 3
      eps: 0.000001
