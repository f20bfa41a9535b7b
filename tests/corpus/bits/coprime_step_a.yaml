params:
  - out: pointer
  - n: scalar
grid: [1000]
