kernel: relu_missing_tail_mask
params: [x, out]
grid: ["cdiv(out.shape[0], 64)"]
requires:
  - x.shape[0] == out.shape[0]
launches:
  - grid: [2]
    args: {x: {shape: [100]}, out: {shape: [100]}}
