kernel: kv_append_sequence
params: [k_cache: array(3), v_cache: array(3), k: array(3), v: array(3), start: array(1)]
grid: ["k.shape[0]", "k.shape[1]"]
requires:
  - k.shape[0] == v.shape[0] and k_cache.shape[1] == v_cache.shape[1]
  - k.shape[1] == v.shape[1] == k_cache.shape[0] == v_cache.shape[0]
  - k.shape[2] == v.shape[2] == k_cache.shape[2] == v_cache.shape[2] == 32
  - start.shape[0] == 1
  - 0 <= start[0] <= k_cache.shape[1] - k.shape[0]
launches:
  - grid: [5, 3]
    args:
      k_cache: {shape: [3, 11, 32]}
      v_cache: {shape: [3, 11, 32]}
      k: {shape: [5, 3, 32]}
      v: {shape: [5, 3, 32]}
      start: {shape: [1], values: [4]}
