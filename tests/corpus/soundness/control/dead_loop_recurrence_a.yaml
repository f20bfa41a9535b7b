params: [out: pointer, n: scalar]
grid: [n]
