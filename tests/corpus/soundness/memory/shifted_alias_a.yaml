params: [first: pointer, second: pointer]
grid: [2]
in_place: [[first, second]]
