params: [out: pointer, x: array(1)]
grid: ["x.shape[0]"]
requires:
  - x.stride[0] == 1
  - all(x[i] != x[j] for i in range(x.shape[0]) for j in range(i) if x[i] > 0)
