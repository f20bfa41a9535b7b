kernel: scale
params: [x: pointer, count: scalar, factor: scalar]
grid: ["cdiv(count, 128)"]
requires:
  - len(x) >= count
launches:
  - grid: [3]
    args: {x: {elements: 320}, count: 301, factor: -1.5}
