params: [out: pointer, s]
grid: [2]
requires: ["len(out) >= 4", "s == 1"]
