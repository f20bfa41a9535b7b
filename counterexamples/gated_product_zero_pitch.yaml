kernel: gated_product_zero_pitch
params: [x, out, width, pitch, TILE: constant]
grid: ["cdiv(width, TILE)"]
requires:
  - x.shape[0] == 2 * width and out.shape[0] == width >= TILE
  - pitch == 0
launches:
  - grid: [2]
    args: {x: {shape: [80]}, out: {shape: [40]}, width: 40, pitch: 0}
