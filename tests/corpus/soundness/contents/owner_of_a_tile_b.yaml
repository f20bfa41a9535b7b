params: [out: pointer, part: pointer, tiles: scalar, steps: scalar]
grid: [any]
requires:
  - steps >= 1
  - tiles * steps < 2**30
  - tiles * steps >= grid[0]
