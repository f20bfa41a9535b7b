params: [table: pointer, n: scalar]
grid: [2]
requires:
  - disjoint(table)
  - 1 <= n <= 100
launches:
  - grid: [2, 1, 1]
    args:
      table: {elements: 3, values: [{elements: 1}, {elements: 1}, {elements: 1}]}
      n: 1
