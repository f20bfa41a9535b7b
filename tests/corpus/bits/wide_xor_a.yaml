params:
  - out: pointer
  - n: scalar
grid: [65536, 1000]
