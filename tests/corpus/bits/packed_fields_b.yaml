params:
  - out: pointer
  - n: scalar
grid: [4097, 1000]
