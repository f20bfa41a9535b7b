kernel: k
params: [x, n, T: constant, l, table]
grid: ["cdiv(x.shape[0], T)", any]
requires:
  - all(x[i, 0] >= 0 for i in range(n) if i != 1)
  - distinct(x) and disjoint(table)
may_alias: [[x, l]]
accept:
  - {kind: within-op, array: x, data_dependent: true, reason: benign}
launches:
  - &first
    grid: [1, 2]
    args:
      x: {shape: [2, 2], stride: [4, 1], values: [[1, 2], [3, 4]]}
      n: 2
      l: [{shape: [3], same_as: x, offset: -4}, {shape: [9], same_as: "l[0]", cells: [[1, 0.5]]}]
      table: {values: [{elements: 4}]}
  - {<<: *first, seed: 0}
