kernel: persistent_grouped_gemm
params: [lhs, rhs, outs, workers, T]
grid: ["workers"]
requires:
  - len(lhs) == len(outs)
  - len(rhs) == len(outs)
  - len(outs) <= 256
  - disjoint(outs)
  - 1 <= workers <= 1024
  - all(outs[i].shape[0] <= 2**15 and outs[i].shape[1] <= 2**15 for i in range(len(outs)))
  - all(lhs[i].shape[0] == outs[i].shape[0] and rhs[i].shape[1] == outs[i].shape[1] for i in range(len(outs)))
launches:
  - grid: [3]
    args:
      lhs: [{shape: [20, 16]}, {shape: [8, 16]}]
      rhs: [{shape: [16, 32]}, {shape: [16, 16]}]
      outs: [{shape: [20, 32]}, {shape: [8, 16]}]
      workers: 3
