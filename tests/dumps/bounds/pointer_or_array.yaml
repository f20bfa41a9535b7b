params: [x: pointer, y: array(1)]
grid: [2]
requires: ["len(y) == 4", "y.stride[0] == 1"]
