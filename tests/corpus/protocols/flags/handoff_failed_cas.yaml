params: [data: pointer, flag: pointer, other: pointer]
grid: [3]
requires:
  - zeroed(flag)
launches:
  - grid: [3]
    args: {data: {elements: 64}, flag: {elements: 64}, other: {elements: 64}}
