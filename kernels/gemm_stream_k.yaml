kernel: gemm_stream_k
params: [a, b, c, partials, ready]
grid: ["ready.shape[0]"]
requires:
  - a.shape[0] == c.shape[0] and a.shape[1] == b.shape[0] and b.shape[1] == c.shape[1]
  - 1 <= cdiv(c.shape[0], 32) * cdiv(c.shape[1], 32) * cdiv(a.shape[1], 16) <= 2**30
  - partials.shape[0] == ready.shape[0] and partials.shape[1] == partials.shape[2] == 32
  - zeroed(ready)
launches:
  - grid: [4]
    args:
      a: {shape: [35, 70]}
      b: {shape: [70, 70]}
      c: {shape: [35, 70]}
      partials: {shape: [4, 32, 32]}
      ready: {shape: [4], values: [0, 0, 0, 0]}
  - grid: [6]
    args:
      a: {shape: [20, 100]}
      b: {shape: [100, 40]}
      c: {shape: [20, 40]}
      partials: {shape: [6, 32, 32]}
      ready: {shape: [6], values: [0, 0, 0, 0, 0, 0]}
