kernel: write_paged_cache
params: [key, value, k_cache, v_cache, slots, D, X]
grid: ["len(slots)", "key.shape[1]"]
requires:
  - key.shape[0] == value.shape[0] and key.shape[1] == value.shape[1] and key.shape[2] == value.shape[2]
  - key.shape[0] == len(slots)
  - key.shape[2] == D
  - k_cache.shape[0] == v_cache.shape[0] and k_cache.shape[1] == v_cache.shape[1]
  - k_cache.shape[1] == key.shape[1]
  - k_cache.shape[2] == D // X
  - k_cache.shape[4] == X
  - v_cache.shape[2] == D
  - k_cache.shape[3] == v_cache.shape[3] >= 1
  - all(-1 <= slots[i] < k_cache.shape[0] * k_cache.shape[3] for i in range(len(slots)))
  - all(slots[i] < 0 or slots[i] != slots[j] for i in range(len(slots)) for j in range(i))
launches:
  - grid: [4, 2]
    args:
      key: {shape: [4, 2, 32]}
      value: {shape: [4, 2, 32]}
      k_cache: {shape: [3, 2, 4, 4, 8]}
      v_cache: {shape: [3, 2, 32, 4]}
      slots: {shape: [4], values: [5, -1, 0, -1]}
