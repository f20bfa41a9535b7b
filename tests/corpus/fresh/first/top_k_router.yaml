kernel: top_k_router
params: [logits, ids, gates, load, top_k, BM, E]
grid: ["cdiv(logits.shape[0], BM)"]
requires:
  - 1 <= top_k <= logits.shape[1] <= E
  - len(ids) == logits.shape[0] * top_k
  - len(gates) == len(ids)
  - len(load) == logits.shape[1]
launches:
  - grid: [2]
    args:
      logits: {shape: [6, 8]}
      ids: {shape: [12]}
      gates: {shape: [12]}
      load: {shape: [8]}
      top_k: 2
