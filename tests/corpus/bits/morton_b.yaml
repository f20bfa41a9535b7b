params:
  - out: pointer
  - n: scalar
grid: [257]
