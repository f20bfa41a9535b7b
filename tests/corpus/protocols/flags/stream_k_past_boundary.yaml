params: [out: pointer, part: pointer, flag: pointer, steps: scalar, share: scalar]
grid: [any]
requires:
  - 1 <= steps <= share
  - grid[0] * share < 2**29
  - zeroed(flag)
