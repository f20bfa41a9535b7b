params: [out: pointer, part: pointer, flag: pointer, steps: scalar, share: scalar]
grid: [any]
requires:
  - 1 <= steps <= share
  - grid[0] * share < 2**29
  - zeroed(flag)
launches:
  - grid: [3]
    args: {out: {elements: 4096}, part: {elements: 4096}, flag: {elements: 4096}, steps: 2, share: 3}
