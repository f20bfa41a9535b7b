params: [out: pointer, n: scalar]
grid: [n + 3]
requires:
  - 0 <= n <= 100
