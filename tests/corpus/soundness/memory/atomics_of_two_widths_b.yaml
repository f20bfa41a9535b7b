params: [out: pointer]
grid: [2]
