params: [out: pointer, n: scalar]
grid: [8]
requires:
  - n >= 1
