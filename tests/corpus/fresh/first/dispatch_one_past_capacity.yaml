kernel: dispatch_one_past_capacity
params: [x, ids, filled, buffer, where, capacity, T]
grid: ["x.shape[0]"]
requires:
  - x.shape[0] == ids.shape[0]
  - ids.shape[0] == where.shape[0] and ids.shape[1] == where.shape[1]
  - 1 <= ids.shape[1] <= 16
  - zeroed(filled)
  - all(0 <= ids[i, j] < len(filled) for i in range(ids.shape[0]) for j in range(ids.shape[1]))
  - capacity >= 1
  - buffer.shape[0] == len(filled) * capacity
  - buffer.shape[1] == x.shape[1]
launches:
  - grid: [4]
    args:
      x: {shape: [4, 40]}
      ids: {shape: [4, 2], values: [0, 1, 0, 2, 0, 1, 2, 0]}
      filled: {shape: [3], values: [0, 0, 0]}
      buffer: {shape: [9, 40]}
      where: {shape: [4, 2]}
      capacity: 3
