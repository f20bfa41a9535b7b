params: [out: array(2), n: scalar]
grid: [1]
requires:
  - out.shape[0] >= 2
  - out.stride[1] == 1
  - out.shape[1] >= 1
  - 0 <= n < out.shape[1]
