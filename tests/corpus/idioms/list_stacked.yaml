params: [pieces, out]
grid: ["len(pieces)", "cdiv(out.shape[1], 32)"]
