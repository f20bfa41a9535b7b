kernel: triton_softmax_missing_mask
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: [any]
requires:
  - 1 <= width <= 256 and width <= pitch
  - 1 <= rows < 2**30 and grid[0] <= rows
  - len(logits) == rows * pitch < 2**31
  - len(out) == rows * width
outputs: [out]
