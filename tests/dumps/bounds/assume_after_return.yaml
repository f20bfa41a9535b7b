params: [x: array(1), n]
grid: [4]
requires: ["x.stride[0] == 1", "len(x) >= 16"]
launches: [{grid: [4], args: {x: {shape: [16]}, n: 0}}]
