kernel: attention_varlen
params: [q, k, v, starts, out, scale]
grid: [any, "q.shape[0]", "starts.shape[0] - 1"]
requires:
  - q.shape[0] == k.shape[0] == v.shape[0] == out.shape[0]
  - q.shape[1] == k.shape[1] == v.shape[1] == out.shape[1]
  - q.shape[2] == k.shape[2] == v.shape[2] == out.shape[2] == 32
  - ascending(starts)
  - all(0 <= starts[s] <= q.shape[1] for s in range(starts.shape[0]))
launches:
  - grid: [2, 2, 4]
    args:
      q: {shape: [2, 83, 32]}
      k: {shape: [2, 83, 32]}
      v: {shape: [2, 83, 32]}
      starts: {shape: [5], values: [0, 5, 5, 50, 83]}
      out: {shape: [2, 83, 32]}
      scale: 0.5
