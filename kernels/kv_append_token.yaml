kernel: kv_append_token
params: [cache: array(4), new: array(3), lanes: array(1), lengths: array(1)]
grid: ["new.shape[0]", "new.shape[1]"]
requires:
  - lanes.shape[0] == lengths.shape[0] == new.shape[0]
  - cache.shape[1] == new.shape[1] and cache.shape[3] == new.shape[2] == 32
  - all(0 <= lanes[s] < cache.shape[0] for s in range(lanes.shape[0]))
  - all(0 <= lengths[s] < cache.shape[2] for s in range(lengths.shape[0]))
  - distinct(lanes)
launches:
  - grid: [3, 2]
    args:
      cache: {shape: [4, 2, 7, 32]}
      new: {shape: [3, 2, 32]}
      lanes: {shape: [3], values: [3, 0, 2]}
      lengths: {shape: [3], values: [6, 0, 6]}
