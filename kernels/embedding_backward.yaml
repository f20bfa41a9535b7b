kernel: embedding_backward
params: [ids, dy, dtable, TILE: constant]
grid: ["ids.shape[0]", "cdiv(dy.shape[1], TILE)"]
requires:
  - dy.shape[0] == ids.shape[0] and dy.shape[1] == dtable.shape[1]
  - all(0 <= ids[t] < dtable.shape[0] for t in range(ids.shape[0]))
launches:
  - grid: [6, 2]
    args:
      ids: {shape: [6], values: [4, 0, 4, 8, 4, 0]}
      dy: {shape: [6, 72]}
      dtable: {shape: [9, 72]}
