kernel: triton_cross_entropy_no_barrier
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: ["len(labels)"]
requires:
  - 1 <= width <= 256
  - len(logits) == len(labels) * width and len(losses) == len(labels)
  - all(0 <= labels[i] < width for i in range(len(labels)))
outputs: [losses]
launches:
  - grid: [3]
    args:
      logits: {shape: [3, 200]}
      labels: {shape: [3], values: [199, 0, 77]}
      losses: {shape: [3]}
      width: 200
