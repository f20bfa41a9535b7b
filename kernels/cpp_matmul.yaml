kernel: gemm::persistent<float, 32>
params: [a: pointer, b: pointer, c: pointer, m: scalar, n: scalar, k: scalar]
requires:
  - 1 <= m <= 2**15 and 1 <= n <= 2**15 and 1 <= k <= 2**15
  - grid[0] <= 2**20
  - len(a) == m * k and len(b) == k * n and len(c) == m * n
outputs: [c]
launches:
  - grid: [4]
    args:
      a: {shape: [70, 45]}
      b: {shape: [45, 50]}
      c: {shape: [70, 50]}
      m: 70
      n: 50
      k: 45
