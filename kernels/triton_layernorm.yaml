kernel: triton_layernorm
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: ["len(means)"]
requires:
  - 1 <= width <= 256
  - len(x) == len(out) == len(means) * width
  - len(gain) == len(bias) == width
  - len(rstds) == len(means)
outputs: [out, means, rstds]
launches:
  - grid: [3]
    args:
      x: {shape: [3, 200]}
      gain: {shape: [200]}
      bias: {shape: [200]}
      out: {shape: [3, 200]}
      means: {shape: [3]}
      rstds: {shape: [3]}
      width: 200
      eps: 0.001
