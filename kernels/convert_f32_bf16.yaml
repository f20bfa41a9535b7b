kernel: convert_f32_bf16
params: [out: partition(1), x: array(1)]
grid: ["cdiv(out.shape[0], 128)"]
requires:
  - out.tile[0] == 128
  - x.shape[0] == out.shape[0]
launches:
  - grid: [3]
    args: {out: {shape: [301], tile: [128]}, x: {shape: [301]}}
  - grid: [1]
    args:
      out: {shape: [6], tile: [128]}
      x: {shape: [6], values: [0.1, -3.14159, 257, 259, 65504, 0.00000123]}
