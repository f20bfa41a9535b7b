params: [a: array(2), b: array(2), x: array(1), p: pointer, n: scalar, m: scalar, t: scalar]
grid: [2]
requires:
  - 8388606 <= n <= 8388606
  - 1 <= m <= 2147483647
  - 0 <= t <= 100
