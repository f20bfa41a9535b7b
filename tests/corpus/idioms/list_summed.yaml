params: [pieces, out]
grid: ["out.shape[0]", "cdiv(out.shape[1], 32)"]
