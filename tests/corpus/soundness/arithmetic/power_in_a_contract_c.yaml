params: [out: pointer, k: scalar, e: scalar]
grid: [8]
requires:
  - k == 2**e % 5 + 1
  - e == 31 or e == 33
