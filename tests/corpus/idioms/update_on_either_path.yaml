params: [x, kinds, out]
grid: ["out.shape[0]"]
requires:
  - kinds.shape[0] == x.shape[0]
