params: [x: array(1), n]
grid: [1]
requires: ["x.shape[0] >= 1"]
launches:
  - {grid: [1], args: {x: {shape: [2]}, n: 0}}
