kernel: triton_softmax
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: [any]
requires:
  - 1 <= width <= 256 and width <= pitch
  - 1 <= rows < 2**30 and grid[0] <= rows
  - len(logits) == rows * pitch < 2**31
  - len(out) == rows * width
outputs: [out]
launches:
  - grid: [2]
    args:
      logits: {shape: [5, 208]}
      out: {shape: [5, 200]}
      rows: 5
      width: 200
      pitch: 208
