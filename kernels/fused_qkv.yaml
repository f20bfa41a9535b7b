kernel: fused_qkv
params: [x, weights, q_gain, k_gain, slots, q, k_cache, v_cache, scale, eps,
         TOKENS: constant, STEP: constant, D: constant]
grid: ["cdiv(x.shape[0], TOKENS)", "q.shape[1] + 2 * k_cache.shape[2]"]
requires:
  - slots.shape[0] == q.shape[0] == x.shape[0]
  - weights.shape[0] == x.shape[1] and weights.shape[1] == grid[1] * D
  - q_gain.shape[0] == k_gain.shape[0] == q.shape[2] == k_cache.shape[3] == v_cache.shape[3] == D
  - k_cache.shape[0] == v_cache.shape[0] and k_cache.shape[1] == v_cache.shape[1] >= 1
  - k_cache.shape[2] == v_cache.shape[2]
  - all(slots[t] != slots[u] for t in range(slots.shape[0]) for u in range(t) if slots[t] >= 0)
launches:
  - grid: [2, 7]
    args:
      x: {shape: [19, 72]}
      weights: {shape: [72, 224]}
      q_gain: {shape: [32]}
      k_gain: {shape: [32]}
      slots:
        shape: [19]
        values: [10, 11, 12, 13, 14, 0, 1, -1, 20, 21, 22, 23, 24, 5, 6, 7, -1, 15, 16]
      q: {shape: [19, 3, 32]}
      k_cache: {shape: [5, 5, 2, 32]}
      v_cache: {shape: [5, 5, 2, 32]}
      scale: 0.125
      eps: 0.000001
