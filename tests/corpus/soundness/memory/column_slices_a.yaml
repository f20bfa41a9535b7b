params: [q: array(2), k: array(2)]
grid: [any]
in_place: [[q, k]]
requires:
  - grid[0] < q.shape[0] and grid[0] <= k.shape[0]
  - q.shape[1] >= 8 and k.shape[1] >= 1
  - q.stride[0] >= 8 and q.stride[1] == 1 and k.stride[1] == 1
