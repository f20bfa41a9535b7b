kernel: gemm_splitk_partials
params: [partials: partition(3), a: array(2), b: array(2)]
grid: ["partials.shape[0]", "cdiv(partials.shape[1], 32)", "cdiv(partials.shape[2], 32)"]
requires:
  - partials.tile[0] == 1 and partials.tile[1] == partials.tile[2] == 32
  - a.shape[0] == partials.shape[1] and a.shape[1] == b.shape[0] and b.shape[1] == partials.shape[2]
launches:
  - grid: [3, 2, 2]
    args:
      partials: {shape: [3, 35, 50], tile: [1, 32, 32]}
      a: {shape: [35, 150]}
      b: {shape: [150, 50]}
