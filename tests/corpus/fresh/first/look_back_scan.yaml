kernel: look_back_scan
params: [x, out, aggregate, inclusive, status, ticket, T]
grid: ["cdiv(len(x), T)"]
requires:
  - len(out) == len(x)
  - len(status) == grid[0]
  - len(aggregate) == grid[0]
  - len(inclusive) == grid[0]
  - zeroed(status)
  - len(ticket) == 1
  - zeroed(ticket)
launches:
  - grid: [4]
    args:
      x: {shape: [50]}
      out: {shape: [50]}
      aggregate: {shape: [4]}
      inclusive: {shape: [4]}
      status: {shape: [4], values: [0, 0, 0, 0]}
      ticket: {shape: [1], values: [0]}
