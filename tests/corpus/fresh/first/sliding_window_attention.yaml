kernel: sliding_window_attention
params: [q, k, v, sinks, out, window, scale, BM, D]
grid: ["cdiv(q.shape[2], BM)", "q.shape[0] * q.shape[1]"]
requires:
  - q.shape[0] == k.shape[0] and q.shape[1] == k.shape[1]
  - q.shape[2] == k.shape[2] and q.shape[3] == k.shape[3]
  - q.shape[0] == v.shape[0] and q.shape[1] == v.shape[1]
  - q.shape[2] == v.shape[2] and q.shape[3] == v.shape[3]
  - q.shape[3] == D
  - out.shape[0] == q.shape[0]
  - out.shape[1] == q.shape[2]
  - out.shape[2] == q.shape[1] * D
  - 1 <= window <= 2**20
launches:
  - grid: [2, 4]
    args:
      q: {shape: [2, 2, 24, 32]}
      k: {shape: [2, 2, 24, 32]}
      v: {shape: [2, 2, 24, 32]}
      sinks: {shape: [2]}
      out: {shape: [2, 24, 64]}
      window: 9
      scale: 0.2
