params: [out: pointer, off: pointer, len: pointer, n]
grid: [n]
requires:
  - all(off[i] + len[i] <= off[i + 1] for i in range(n) if len[i] + len[i + 1] > 0)
  - all(len[i] >= 0 for i in range(n + 1))
launches:
  - {grid: [4], args: {out: {elements: 1}, off: {elements: 5, values: [0, 1, 0, 0, 1]}, len: {elements: 5, values: [1, 0, 0, 1, 0]}, n: 4}}
