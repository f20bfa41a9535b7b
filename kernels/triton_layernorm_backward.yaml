kernel: triton_layernorm_backward
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: ["len(means)"]
requires:
  - 1 <= width <= 256 and 1 <= groups <= 1024
  - len(dy) == len(x) == len(dx) == len(means) * width
  - len(gain) == width and len(rstds) == len(means)
  - len(dgains) == len(dbiases) == groups * width
  - len(locks) == groups
  - zeroed(locks)
ensures:
  - zeroed(locks)
launches:
  - grid: [7]
    args:
      dy: {shape: [7, 200]}
      x: {shape: [7, 200]}
      gain: {shape: [200]}
      means: {shape: [7]}
      rstds: {shape: [7]}
      dx: {shape: [7, 200]}
      dgains: {shape: [3, 200]}
      dbiases: {shape: [3, 200]}
      locks: {shape: [3], values: [0, 0, 0]}
      width: 200
      groups: 3
