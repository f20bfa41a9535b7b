kernel: pack_int4_weights
params: [w, packed, scale_and_zero, GROUP, T]
grid: ["w.shape[0] // GROUP", "cdiv(w.shape[1], T)"]
requires:
  - w.shape[0] % GROUP == 0
  - packed.shape[0] * 8 == w.shape[0]
  - packed.shape[1] == w.shape[1]
  - scale_and_zero.shape[0] == grid[0]
  - scale_and_zero.shape[1] == 2 * w.shape[1]
launches:
  - grid: [2, 2]
    args:
      w: {shape: [64, 20]}
      packed: {shape: [8, 20]}
      scale_and_zero: {shape: [2, 40]}
