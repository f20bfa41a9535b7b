kernel: permute_heads_swapped_index
params: [out: array(4), x: array(4)]
grid: ["x.shape[0] * x.shape[1]", "x.shape[1]"]
requires:
  - out.shape[0] == x.shape[0] and out.shape[1] == x.shape[1] and out.shape[2] == x.shape[2]
  - out.shape[3] == x.shape[3] == 8
