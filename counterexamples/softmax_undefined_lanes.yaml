kernel: softmax_undefined_lanes
params: [logits, out, TILE: constant]
grid: ["logits.shape[0]"]
requires:
  - out.shape[0] == logits.shape[0] and out.shape[1] == logits.shape[1]
launches:
  - grid: [3]
    args: {logits: {shape: [3, 200]}, out: {shape: [3, 200]}}
