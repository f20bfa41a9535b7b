params:
  - out: pointer
  - n: scalar
grid: [4096, 1000]
