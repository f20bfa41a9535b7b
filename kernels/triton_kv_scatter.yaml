kernel: triton_kv_scatter
compiler: {name: triton, version: "3.6.0", num_warps: 4}
grid: ["len(slots)", "cdiv(width, 128)"]
requires:
  - 1 <= width <= 2**20
  - len(new) == len(slots) * width
  - all((slots[i] + 1) * width <= len(cache) for i in range(len(slots)))
  - all(slots[i] < 0 or slots[i] != slots[j] for i in range(len(slots)) for j in range(i))
launches:
  - grid: [4, 2]
    args:
      new: {shape: [4, 200]}
      slots: {shape: [4], values: [5, -1, 0, -1]}
      cache: {shape: [6, 200]}
      width: 200
