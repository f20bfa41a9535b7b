params: [out: pointer, s]
grid: [2]
requires: ["len(out) >= 4", "-1 <= s <= 1"]
