params: [out: pointer, k: scalar, e: scalar]
grid: [8]
requires:
  - k == 2**e
  - 0 <= e <= 20
