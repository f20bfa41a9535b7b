kernel: rust050_read_next_strip
params: [out: partition(2)]
grid: ["out.shape[0]", "cdiv(out.shape[1], 64)"]
requires:
  - out.tile[0] == 1 and out.tile[1] == 64
  - out.shape[1] % 64 == 0
launches:
  - grid: [3]
    args: {out: {shape: [3, 64], tile: [1, 64]}}
