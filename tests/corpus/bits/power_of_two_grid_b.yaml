params: [out: pointer, n: scalar]
grid: ["2**n + n // 16", 1000]
requires:
  - 0 <= n <= 16
