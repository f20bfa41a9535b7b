kernel: expert_gemm
params: [x, weights, sorted_ids, expert_of, gates, out, top_k, BM, T]
grid: ["len(expert_of) * cdiv(out.shape[1], T)"]
requires:
  - len(sorted_ids) == BM * len(expert_of)
  - 1 <= top_k <= 16
  - out.shape[0] == x.shape[0] * top_k
  - len(gates) == out.shape[0]
  - all(0 <= sorted_ids[i] <= out.shape[0] for i in range(len(sorted_ids)))
  - all(sorted_ids[i] == out.shape[0] or sorted_ids[i] != sorted_ids[j] for i in range(len(sorted_ids)) for j in range(i))
  - all(-1 <= expert_of[i] < weights.shape[0] for i in range(len(expert_of)))
  - weights.shape[2] == out.shape[1]
launches:
  - grid: [4]
    args:
      x: {shape: [3, 16]}
      weights: {shape: [2, 16, 32]}
      sorted_ids: {shape: [16], values: [0, 3, 4, 6, 6, 6, 6, 6, 1, 2, 5, 6, 6, 6, 6, 6]}
      expert_of: {shape: [2], values: [0, 1]}
      gates: {shape: [6]}
      out: {shape: [6, 32]}
      top_k: 2
