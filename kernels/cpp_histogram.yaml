kernel: histogram
params: [ids: pointer, counts: pointer, tokens: scalar, experts: scalar]
grid: ["cdiv(tokens, 64)"]
requires:
  - 1 <= tokens <= 2**30
  - len(ids) == tokens and len(counts) == experts
launches:
  - grid: [2]
    args:
      ids:
        shape: [70]
        values: [-1, 4, 1, 0, -1, -1, 1, 3, 6, 2, 7, 4, 3, 2, 2, 4, 6, 0, 5, 1, 7, 6, 5, 5, 7, 0, 3, -1, 4, 1, 0, -1, -1, 1, 3,
                 6, 2, 7, 4, 3, 2, 2, 4, 6, 0, 5, 1, 7, 6, 5, 5, 7, 0, 3, -1, 4, 1, 0, -1, -1, 1, 3, 6, 2, 7, 4, 3, 2, 2, 4]
      counts: {shape: [6], values: [0, 0, 0, 0, 0, 0]}
      tokens: 70
      experts: 6
