params: [pieces, outs]
grid: ["len(pieces)"]
requires:
  - len(outs) == len(pieces)
