kernel: transpose
params: [x, out, TILE: constant]
grid: ["cdiv(x.shape[0], TILE)", "cdiv(x.shape[1], TILE)"]
requires:
  - out.shape[0] == x.shape[1] and out.shape[1] == x.shape[0]
launches:
  - grid: [2, 3]
    args: {x: {shape: [45, 70]}, out: {shape: [70, 45], stride: [48, 1]}}
