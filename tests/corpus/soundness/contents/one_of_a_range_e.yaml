params: [out: pointer, k: scalar]
grid: [8]
requires:
  - sum(any(k == 4 * i + e for e in range(3, 5)) for i in range(2)) == 1
