params: [data: pointer, flag: pointer, other: pointer]
grid: [3]
requires:
  - zeroed(flag)
may_alias: [[flag, other]]
launches:
  - grid: [3]
    args: {data: {elements: 64}, flag: {elements: 64}, other: {elements: 64, same_as: flag}}
