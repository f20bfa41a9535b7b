params: [x: array(1), y: array(1)]
grid: [2]
requires: ["x.stride[0] == 1", "y.stride[0] == 1", "len(x) == 8", "len(y) == 8"]
accept: [{kind: out-of-bounds, array: x, reason: padded}]
