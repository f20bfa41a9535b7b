params: [first: pointer, second: pointer]
grid: [2]
may_alias: [[first, second]]
