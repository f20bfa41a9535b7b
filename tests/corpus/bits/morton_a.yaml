params:
  - out: pointer
  - n: scalar
grid: [256]
