params: [data: pointer]
