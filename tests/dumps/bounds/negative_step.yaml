params: [x: array(1), s]
grid: [1]
requires: ["x.stride[0] == 1"]
launches: [{grid: [1], args: {x: {shape: [16]}, s: -1}}]
