params: [x: array(1)]
grid: ["len(x)"]
requires: ["x.stride[0] == 1"]
accept: [{kind: broken-assumption, reason: harmless}]
