params: [out: pointer]
grid: [4]
