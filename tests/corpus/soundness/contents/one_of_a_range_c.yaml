params: [out: pointer, k: scalar]
grid: [8]
requires:
  - not all(k != e for e in range(8) if e > 3)
