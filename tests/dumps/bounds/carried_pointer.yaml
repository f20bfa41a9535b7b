params: [x: array(1), y: array(1), n]
grid: [1]
requires: ["len(x) == 4", "len(y) == 4", "x.stride[0] == 1"]
