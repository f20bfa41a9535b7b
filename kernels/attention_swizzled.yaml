kernel: attention_swizzled
params: [q, k, v, out, scale]
grid: ["cdiv(q.shape[1], 32) * q.shape[0]"]
requires:
  - q.shape[0] == k.shape[0] == v.shape[0] == out.shape[0]
  - out.shape[1] == q.shape[1] <= k.shape[1] == v.shape[1]
  - q.shape[2] == k.shape[2] == v.shape[2] == out.shape[2] == 32
launches:
  - grid: [14]
    args:
      q: {shape: [7, 41, 32]}
      k: {shape: [7, 50, 32]}
      v: {shape: [7, 50, 32]}
      out: {shape: [7, 41, 32]}
      scale: 0.5
