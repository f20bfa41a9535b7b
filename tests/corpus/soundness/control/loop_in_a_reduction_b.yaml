params: [out: pointer]
grid: [8]
