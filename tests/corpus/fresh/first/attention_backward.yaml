kernel: attention_backward
params: [q, k, v, dout, lse, delta, dq, dk, dv, group, BM, D]
grid: ["cdiv(k.shape[1], BM)", "k.shape[0]"]
requires:
  - q.shape[0] == dq.shape[0] and q.shape[1] == dq.shape[1] and q.shape[2] == dq.shape[2]
  - q.shape[0] == dout.shape[0] and q.shape[1] == dout.shape[1] and q.shape[2] == dout.shape[2]
  - k.shape[0] == v.shape[0] and k.shape[1] == v.shape[1] and k.shape[2] == v.shape[2]
  - k.shape[0] == dk.shape[0] and k.shape[1] == dk.shape[1] and k.shape[2] == dk.shape[2]
  - k.shape[0] == dv.shape[0] and k.shape[1] == dv.shape[1] and k.shape[2] == dv.shape[2]
  - group >= 1
  - q.shape[0] == group * k.shape[0]
  - q.shape[1] == k.shape[1]
  - q.shape[2] == D
  - k.shape[2] == D
launches:
  - grid: [2, 1]
    args:
      q: {shape: [2, 32, 32]}
      k: {shape: [1, 32, 32]}
      v: {shape: [1, 32, 32]}
      dout: {shape: [2, 32, 32]}
      lse: {shape: [2, 32]}
      delta: {shape: [2, 32]}
      dq: {shape: [2, 32, 32]}
      dk: {shape: [1, 32, 32]}
      dv: {shape: [1, 32, 32]}
      group: 2
