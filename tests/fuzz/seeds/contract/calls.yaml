kernel: k_entry
params: [x: array(2), p, n, alpha]
calls:
  put:
    - {operand: 0, effect: write, offset: "block[0] * x.stride[0]", shape: [2, "min(operand[1], constant[0])"], stride: [n, 1]}
    - {operand: 2, effect: read, offset: "-cdiv(n, 3) % grid[1]", shape: ["operand[3] // 2"]}
  unused: []
