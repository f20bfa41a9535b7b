params: [out: pointer, x: array(1)]
grid: ["x.shape[0]"]
requires:
  - x.stride[0] == 1
  - distinct(x)
