kernel: expert_gradient_overhang
params: [dy, gradients, TILE: constant]
grid: ["cdiv(dy.shape[1], TILE)", "dy.shape[0]"]
requires:
  - gradients.shape[0] == dy.shape[0] * dy.shape[1]
  - gradients.shape[1] == dy.shape[2] == TILE
launches:
  - grid: [2, 2]
    args: {dy: {shape: [2, 48, 32]}, gradients: {shape: [96, 32]}}
