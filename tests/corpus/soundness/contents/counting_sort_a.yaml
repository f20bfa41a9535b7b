params: [out: pointer, keys: pointer, before: pointer, starts: pointer]
grid: [2]
requires:
  - all(0 <= keys[i] < 3 for i in range(8))
  - all(before[k] == 0 for k in range(3))
  - all(before[3 * p + 3 + k] == before[3 * p + k] + sum(keys[4 * p + j] == k for j in range(4)) for p in range(2) for k in range(3))
  - starts[0] == 0
  - all(starts[k + 1] == starts[k] + before[6 + k] for k in range(2))
launches:
  - grid: [2]
    args:
      out: {elements: 16}
      keys: {elements: 8, values: [0, 2, 1, 0, 1, 0, 2, 1]}
      before: {elements: 9, values: [0, 0, 0, 2, 1, 1, 3, 3, 2]}
      starts: {elements: 3, values: [0, 3, 6]}
