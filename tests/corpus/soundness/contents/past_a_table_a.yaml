params: [out: pointer, x: array(1)]
grid: [3]
requires:
  - x.shape[0] == 5 and x.stride[0] == 1
  - x[0] == x[4] % 4 and x[1] == x[4] % 3 and x[2] == x[4] % 5
