kernel: fused_qkv_missing_tail_mask
params: [v, slots, v_cache, scale, TOKENS: constant]
grid: ["cdiv(v.shape[0], TOKENS)"]
requires:
  - slots.shape[0] == v.shape[0] and v.shape[1] == v_cache.shape[1] == 32
  - all(slots[t] != slots[u] for t in range(slots.shape[0]) for u in range(t) if slots[t] >= 0)
