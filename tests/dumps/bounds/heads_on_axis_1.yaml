params: [x: pointer, n, heads]
grid: [n, heads]
requires: ["n * heads < 2**31", "len(x) >= n * heads"]
