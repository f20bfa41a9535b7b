params: [data: pointer, flag: pointer]
grid: [3]
requires:
  - flag[0] == 0
