params: [out: pointer, k: scalar]
grid: [8]
requires:
  - any(k == e for e in range(7, 2, -2))
