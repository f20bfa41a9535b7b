params: [out: pointer, n: scalar, m: scalar]
grid: [2]
requires:
  - n >= 2147483647
  - 1 <= m <= 2147483647
  - m <= 1
