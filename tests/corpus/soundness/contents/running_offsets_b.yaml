params: [out: pointer, off: pointer, len: pointer, n]
grid: [n]
requires:
  - all(off[i] + len[i] <= off[i + 1] for i in range(n))
  - all(len[i] >= -1 for i in range(n))
launches:
  - {grid: [3], args: {out: {elements: 16}, off: {elements: 4, values: [0, 1, 0, 1]}, len: {elements: 3, values: [1, -1, 1]}, n: 3}}
