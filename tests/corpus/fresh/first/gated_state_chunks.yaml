kernel: gated_state_chunks
params: [k, v, gate, cu_seqlens, cu_chunks, states, final, C, D]
grid: ["len(cu_seqlens) - 1", "k.shape[1]"]
requires:
  - k.shape[0] == v.shape[0] and k.shape[1] == v.shape[1] and k.shape[2] == v.shape[2]
  - k.shape[0] == gate.shape[0] and k.shape[1] == gate.shape[1]
  - ascending(cu_seqlens)
  - all(0 <= cu_seqlens[i] <= k.shape[0] for i in range(len(cu_seqlens)))
  - len(cu_chunks) == len(cu_seqlens)
  - all(0 <= cu_chunks[i] <= states.shape[0] for i in range(len(cu_chunks)))
  - all(cu_chunks[i + 1] - cu_chunks[i] == cdiv(cu_seqlens[i + 1] - cu_seqlens[i], C) for i in range(len(cu_seqlens) - 1))
  - states.shape[1] == k.shape[1]
  - final.shape[0] == grid[0]
  - final.shape[1] == k.shape[1]
launches:
  - grid: [2, 1]
    args:
      k: {shape: [24, 1, 16]}
      v: {shape: [24, 1, 16]}
      gate: {shape: [24, 1]}
      cu_seqlens: {shape: [3], values: [0, 18, 24]}
      cu_chunks: {shape: [3], values: [0, 2, 3]}
      states: {shape: [3, 1, 16, 16]}
      final: {shape: [2, 1, 16, 16]}
