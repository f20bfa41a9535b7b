params: [out: pointer, off: pointer, len: pointer, n]
grid: [n]
requires:
  - all(off[i] + len[i] <= off[i + 1] for i in range(0, n, 2))
  - all(len[i] >= 0 for i in range(n))
