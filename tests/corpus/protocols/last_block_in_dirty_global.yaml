params: [out: pointer]
