kernel: convert_f32_f8
params: [out: partition(1), x: array(1), step: scalar]
grid: ["cdiv(out.shape[0], 128)"]
requires:
  - out.tile[0] == 128
  - x.shape[0] == out.shape[0]
launches:
  - grid: [3]
    args: {out: {shape: [301], tile: [128]}, x: {shape: [301]}, step: 0.001953125}
