params:
  - out: pointer
  - n: scalar
grid: ["2**10", 1000]
requires:
  - 10 <= n <= 16
