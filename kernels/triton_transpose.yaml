kernel: triton_transpose
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: ["cdiv(m, 32)", "cdiv(n, 32)"]
requires:
  - 4 <= m <= 2**15 and 4 <= n <= 2**15
  - m % 4 == 0 and n % 4 == 0  # a descriptor's strides are multiples of 16 bytes
  - len(x) == len(out) == m * n
outputs: [out]
launches:
  - grid: [3, 2]
    args:
      x: {shape: [68, 44]}
      out: {shape: [44, 68]}
      m: 68
      n: 44
