params: [out: pointer, n: scalar]
grid: [2]
requires:
  - n != 0
launches:
  - {grid: [2, 1, 1], args: {out: {elements: 4}, n: -9223372036854775808}}
