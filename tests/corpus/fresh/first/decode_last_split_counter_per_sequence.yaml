kernel: decode_last_split_counter_per_sequence
params: [q, k, v, partial, stats, arrived, out, BN, D]
grid: ["partial.shape[1]", "q.shape[1]", "q.shape[0]"]
requires:
  - zeroed(arrived)
  - len(arrived) == q.shape[0] * q.shape[1]
  - partial.shape[0] == len(arrived)
  - partial.shape[2] == D
  - partial.shape[0] == stats.shape[0] and partial.shape[1] == stats.shape[1]
  - stats.shape[2] == 2
  - q.shape[0] == out.shape[0] and q.shape[1] == out.shape[1] and q.shape[2] == out.shape[2]
  - q.shape[2] == D
  - q.shape[0] == k.shape[0] and q.shape[1] == k.shape[1]
  - k.shape[0] == v.shape[0] and k.shape[1] == v.shape[1]
  - k.shape[2] == v.shape[2] and k.shape[3] == v.shape[3]
  - k.shape[2] <= 2**24
launches:
  - grid: [2, 2, 2]
    args:
      q: {shape: [2, 2, 32]}
      k: {shape: [2, 2, 40, 32]}
      v: {shape: [2, 2, 40, 32]}
      partial: {shape: [4, 2, 32]}
      stats: {shape: [4, 2, 2]}
      arrived: {shape: [4], values: [0, 0, 0, 0]}
      out: {shape: [2, 2, 32]}
