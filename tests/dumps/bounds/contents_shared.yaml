params: [x: array(1), o: array(1), ids: array(1)]
may_alias: [[ids, o]]
launches: [{grid: [3], args: {x: {shape: [4]}, o: {shape: [3], values: [1,1,1]}, ids: {shape: [3], same_as: o, values: [0,1,2]}}}]
