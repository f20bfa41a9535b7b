params: [a: array(2), b: array(2), x: array(1), p: pointer, n: scalar, m: scalar, t: scalar]
grid: [2]
requires:
  - 1 <= n <= 1
  - -3 <= m <= 3
  - zeroed(x)
  - 0 <= t <= 100
