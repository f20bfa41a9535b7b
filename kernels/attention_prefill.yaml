kernel: attention_prefill
params: [q, k, v, out, scale]
grid: ["cdiv(q.shape[1], 32)", "q.shape[0]"]
requires:
  - q.shape[0] == k.shape[0] == v.shape[0] == out.shape[0]
  - out.shape[1] == q.shape[1] <= k.shape[1] == v.shape[1]
  - q.shape[2] == k.shape[2] == v.shape[2] == out.shape[2] == 32
launches:
  - grid: [3, 2]
    args:
      q: {shape: [2, 70, 32]}
      k: {shape: [2, 70, 32]}
      v: {shape: [2, 70, 32]}
      out: {shape: [2, 70, 32]}
      scale: 0.5
  - grid: [2, 3]
    args:
      q: {shape: [3, 35, 32]}
      k: {shape: [3, 81, 32]}
      v: {shape: [3, 81, 32]}
      out: {shape: [3, 35, 32], stride: [32, 96, 1]}
      scale: 0.5
