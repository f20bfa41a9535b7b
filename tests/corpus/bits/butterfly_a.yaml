params: [data: pointer, s: scalar, lg: scalar]
grid: ["(1 << lg) // 2"]
requires:
  - 0 <= s < lg <= 20
