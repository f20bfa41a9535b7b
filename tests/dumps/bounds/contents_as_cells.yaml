params: [x: array(1), ids: array(1)]
launches: [{grid: [3], args: {x: {shape: [4]}, ids: {shape: [3], cells: [[1, 1], [2, 2]]}}}]
