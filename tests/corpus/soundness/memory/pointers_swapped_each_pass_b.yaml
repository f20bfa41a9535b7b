params: [first: pointer, second: pointer, n: scalar]
grid: [1]
launches:
  - {grid: [1, 1, 1], args: {first: {elements: 1}, second: {elements: 1}, n: 2}}
