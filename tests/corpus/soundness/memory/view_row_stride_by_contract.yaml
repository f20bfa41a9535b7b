params: [out: pointer, m, n]
grid: ["cdiv(m,8)", "cdiv(n,8)"]
requires: [m >= n]
