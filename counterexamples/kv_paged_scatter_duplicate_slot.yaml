kernel: kv_paged_scatter_duplicate_slot
params: [k, slots, k_cache]
grid: ["slots.shape[0]", "k.shape[1]"]
requires:
  - k.shape[0] == slots.shape[0] and k.shape[1] == k_cache.shape[2]
  - k.shape[2] == k_cache.shape[3] == 32 and k_cache.shape[1] >= 1
  - all(slots[t] < k_cache.shape[0] * k_cache.shape[1] for t in range(slots.shape[0]))
  - all(slots[t] != slots[u] for t in range(slots.shape[0]) for u in range(t) if slots[t] >= 0)
