params: [out: pointer, off: pointer, len: pointer, n]
grid: [n]
requires:
  - all(0 <= len[i] <= max(off[i + 1] - off[i], 16) for i in range(n))
