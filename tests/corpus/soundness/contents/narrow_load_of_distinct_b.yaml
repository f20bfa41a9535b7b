params: [out: pointer, x: array(1)]
grid: ["x.shape[0]"]
requires:
  - x.stride[0] == 1
  - distinct(x)
launches:
  - {grid: [2, 1, 1], args: {out: {elements: 257}, x: {shape: [2], values: [0, 256]}}}
