kernel: quantise_swizzled_scales
params: [x, y, scales, T]
grid: ["x.shape[0]", "cdiv(x.shape[1], T)"]
requires:
  - x.shape[0] == y.shape[0] and x.shape[1] == y.shape[1]
  - len(scales) == cdiv(x.shape[0], 128) * cdiv(grid[1], 4) * 512
launches:
  - grid: [3, 2]
    args:
      x: {shape: [3, 64]}
      y: {shape: [3, 64]}
      scales: {shape: [512]}
