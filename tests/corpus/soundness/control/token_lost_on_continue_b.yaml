params: [out: pointer, n: scalar, m: scalar]
grid: [any]
