params: [out: pointer, slots: array(1)]
grid: [16]
requires:
  - slots.shape[0] == 17 and slots.stride[0] == 1
  - distinct(slots)
launches:
  - {grid: [16], args: {out: {elements: 256}, slots: {shape: [17], values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 99]}}}
