params: [out: pointer, off: pointer, len: pointer, n]
grid: [n]
requires:
  - all(off[i] + len[i] <= off[i + 1] for i in range(n))
  - all(len[i] >= 0 for i in range(n))
launches:
  - {grid: [2], args: {out: {elements: 3}, off: {elements: 3, values: [0, 2, 3]}, len: {elements: 2, values: [2, 1]}, n: 2}}
