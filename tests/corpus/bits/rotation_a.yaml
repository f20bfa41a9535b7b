params:
  - out: pointer
  - n: scalar
grid: [n, 100]
requires:
  - 1 <= n <= 10000
