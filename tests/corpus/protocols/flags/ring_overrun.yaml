params: [data: pointer, flag: pointer, ack: pointer, n]
grid: [2]
requires:
  - zeroed(flag)
  - zeroed(ack)
  - 1 <= n <= 1024
launches:
  - grid: [2]
    args: {data: {elements: 64}, flag: {elements: 64}, ack: {elements: 64}, n: 4}
