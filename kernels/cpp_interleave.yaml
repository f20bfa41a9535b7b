kernel: interleave
params: [planes: pointer, out: pointer, length: scalar]
requires:
  - 1 <= length <= 2**20
  - grid[0] == cdiv(length, 64) and grid[1] == 8 and grid[2] <= 128
  - len(planes) == len(out) == grid[2] * 8 * length
outputs: [out]
launches:
  - grid: [2, 8, 3]
    args:
      planes: {shape: [3, 8, 100]}
      out: {shape: [3, 8, 100]}
      length: 100
