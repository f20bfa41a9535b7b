kernel: sort_slots_by_expert
params: [ids, offsets, order, position, T]
grid: ["len(offsets) - 1"]
requires:
  - len(ids) <= 2**24
  - len(order) == len(ids)
  - len(position) == len(ids)
  - ascending(offsets)
  - all(0 <= offsets[i] <= len(ids) for i in range(len(offsets)))
  - all(0 <= ids[i] < len(offsets) - 1 for i in range(len(ids)))
  - all(offsets[e + 1] - offsets[e] == sum(1 for i in range(len(ids)) if ids[i] == e) for e in range(len(offsets) - 1))
launches:
  - grid: [3]
    args:
      ids: {shape: [6], values: [1, 0, 2, 1, 1, 0]}
      offsets: {shape: [4], values: [0, 2, 5, 6]}
      order: {shape: [6]}
      position: {shape: [6]}
