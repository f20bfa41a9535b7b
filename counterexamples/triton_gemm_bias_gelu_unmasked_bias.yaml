kernel: triton_gemm_bias_gelu_unmasked_bias
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: ["cdiv(m, 32)", "cdiv(n, 32)"]
requires:
  - 1 <= m <= 2**15 and 1 <= n <= 2**15 and 1 <= k <= 2**15
  - len(a) == m * k and len(b) == k * n and len(c) == m * n
  - len(bias) == n
outputs: [c]
