kernel: gemm_list
params: [a, b, c]
grid: [any, "len(c)"]
requires:
  - len(a) == len(b) == len(c)
  - all(a[g].shape[0] == c[g].shape[0] and b[g].shape[1] == c[g].shape[1] for g in range(len(c)))
  - all(a[g].shape[1] == b[g].shape[0] for g in range(len(c)))
  - disjoint(c)
launches:
  - grid: [3, 2]
    args:
      a: [{shape: [35, 20]}, {shape: [7, 40]}]
      b: [{shape: [20, 70]}, {shape: [40, 33]}]
      c: [{shape: [35, 70]}, {shape: [7, 33]}]
