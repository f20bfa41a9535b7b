kernel: attention_head_major
params:
  - out: partition(3)
  - q: array(3)
  - k_cache: array(3)
  - v_cache: array(3)
  - start: array(1)
  - group: scalar
  - scale: scalar
grid: ["out.shape[0]", "cdiv(out.shape[1], 32)"]
requires:
  - out.tile[0] == 1 and out.tile[1] == out.tile[2] == 32
  - group >= 1 and q.shape[0] == out.shape[0] == group * k_cache.shape[0]
  - k_cache.shape[0] == v_cache.shape[0] and k_cache.shape[1] == v_cache.shape[1]
  - q.shape[1] == out.shape[1]
  - q.shape[2] == k_cache.shape[2] == v_cache.shape[2] == out.shape[2] == 32
  - contiguous(k_cache) and contiguous(v_cache)
  - start.shape[0] == 1
  - 0 <= start[0] <= k_cache.shape[1] - q.shape[1]
launches:
  - grid: [4, 2]
    args:
      out: {shape: [4, 37, 32], tile: [1, 32, 32]}
      q: {shape: [4, 37, 32]}
      k_cache: {shape: [2, 90, 32]}
      v_cache: {shape: [2, 90, 32]}
      start: {shape: [1], values: [29]}
      group: 2
      scale: 0.5
