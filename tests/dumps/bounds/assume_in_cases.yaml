params: [out: pointer, width: scalar, n]
grid: [any]
requires: ["grid[0] < 2**28", "width == 2 or width == 4 or width == 8"]
launches: [{grid: [4], args: {out: {elements: 4}, width: 2, n: 1}}]
