kernel: softmax<64>
params: [logits: pointer, out: pointer, columns: scalar]
requires:
  - 1 <= columns <= 2**30
  - len(logits) == len(out) == grid[0] * columns
outputs: [out]
launches:
  - grid: [5]
    args:
      logits: {shape: [5, 150]}
      out: {shape: [5, 150]}
      columns: 150
