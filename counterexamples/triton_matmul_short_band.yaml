kernel: triton_matmul_short_band
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: ["cdiv(m, 32) * cdiv(n, 32)"]
requires:
  - 1 <= m <= 2**15 and 1 <= n <= 2**15 and 1 <= k <= 2**15
  - len(a) == m * k and len(b) == k * n and len(c) == m * n
outputs: [c]
launches:
  - grid: [6]
    args:
      a: {shape: [70, 45]}
      b: {shape: [45, 50]}
      c: {shape: [70, 50]}
      m: 70
      n: 50
      k: 45
