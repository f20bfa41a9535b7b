params: [out: pointer, n: scalar]
grid: ["1 << n", 1000]
requires:
  - 0 <= n <= 16
