kernel: persistent_swiglu_gemm
params: [a, b, up, c, workers, T]
grid: ["workers"]
requires:
  - a.shape[0] == c.shape[0]
  - a.shape[1] == b.shape[0]
  - b.shape[1] == c.shape[1]
  - b.shape[0] == up.shape[0] and b.shape[1] == up.shape[1]
  - 1 <= workers <= 1024
launches:
  - grid: [4]
    args:
      a: {shape: [40, 16]}
      b: {shape: [16, 32]}
      up: {shape: [16, 32]}
      c: {shape: [40, 32]}
      workers: 4
