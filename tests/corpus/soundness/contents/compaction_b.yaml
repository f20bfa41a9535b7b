params: [out: pointer, x: pointer]
grid: [8]
