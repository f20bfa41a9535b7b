params:
  - out: pointer
  - n: scalar
grid: [any]
