params: [out: pointer, n: scalar]
grid: [2]
requires:
  - 1 <= n <= 100
launches:
  - {grid: [2, 1, 1], args: {out: {elements: 4}, n: 1}}
