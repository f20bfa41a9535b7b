kernel: silu_mul
params: [out: partition(2), gate: array(2), up: array(2)]
grid: ["out.shape[0]", "cdiv(out.shape[1], 128)"]
requires:
  - out.tile[0] == 1 and out.tile[1] == 128
  - gate.shape[0] == up.shape[0] == out.shape[0] and gate.shape[1] == up.shape[1] == out.shape[1]
launches:
  - grid: [3, 2]
    args:
      out: {shape: [3, 150], tile: [1, 128]}
      gate: {shape: [3, 150], stride: [300, 1]}
      up: {shape: [3, 150], stride: [300, 1]}
