params: [first: pointer, second: pointer]
grid: [any]
