params: [x: array(1), lo, n]
grid: [1]
requires: ["x.stride[0] == 1", "0 <= lo <= n", "len(x) >= n - lo"]
launches: [{grid: [1], args: {x: {shape: [100]}, lo: 2147483547, n: 2147483647}}]
