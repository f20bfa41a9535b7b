params: [n]
grid: [1]
requires: ["-2 <= n <= 4"]
launches:
  - {grid: [1], args: {n: -2}}
