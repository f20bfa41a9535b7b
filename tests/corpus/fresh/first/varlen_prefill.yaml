kernel: varlen_prefill
params: [q, k, v, out, cu_seqlens, max_len, group, scale, BM, D]
grid: ["cdiv(max_len, BM)", "len(cu_seqlens) - 1", "q.shape[1]"]
requires:
  - ascending(cu_seqlens)
  - all(0 <= cu_seqlens[i] <= q.shape[0] for i in range(len(cu_seqlens)))
  - q.shape[0] == out.shape[0] and q.shape[1] == out.shape[1] and q.shape[2] == out.shape[2]
  - k.shape[0] == v.shape[0] and k.shape[1] == v.shape[1] and k.shape[2] == v.shape[2]
  - k.shape[0] == q.shape[0]
  - group >= 1
  - q.shape[1] == group * k.shape[1]
  - q.shape[2] == D
  - k.shape[2] == D
launches:
  - grid: [2, 2, 2]
    args:
      q: {shape: [24, 2, 32]}
      k: {shape: [24, 1, 32]}
      v: {shape: [24, 1, 32]}
      out: {shape: [24, 2, 32]}
      cu_seqlens: {shape: [3], values: [0, 5, 24]}
      max_len: 19
      group: 2
      scale: 0.2
