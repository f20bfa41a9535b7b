params: [pieces, out]
grid: ["len(pieces)"]
requires:
  - out.shape[0] == sum(pieces[i].shape[0] for i in range(len(pieces)))
