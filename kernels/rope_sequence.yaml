kernel: rope_sequence
params: [out: partition(3), x: array(3), frequencies: array(1), start: array(1)]
grid: ["out.shape[0]", "out.shape[1]"]
requires:
  - out.tile[0] == out.tile[1] == 1 and out.tile[2] == 32
  - x.shape[0] == out.shape[0] and x.shape[1] == out.shape[1]
  - x.shape[2] == out.shape[2] == 2 * frequencies.shape[0] == 32
  - start.shape[0] == 1
launches:
  - grid: [5, 3]
    args:
      out: {shape: [5, 3, 32], tile: [1, 1, 32]}
      x: {shape: [5, 3, 32]}
      frequencies: {shape: [16]}
      start: {shape: [1], values: [9]}
