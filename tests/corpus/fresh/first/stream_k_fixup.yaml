kernel: stream_k_fixup
params: [a, b, c, scratch, ready, T]
grid: ["len(ready)"]
requires:
  - a.shape[0] == c.shape[0]
  - a.shape[1] == b.shape[0]
  - b.shape[1] == c.shape[1]
  - zeroed(ready)
  - len(ready) <= 1024
  - scratch.shape[0] == len(ready)
  - scratch.shape[1] == T
  - scratch.shape[2] == T
  - 1 <= a.shape[1] <= 2**14
  - 1 <= c.shape[0] <= 2**13
  - 1 <= c.shape[1] <= 2**13
launches:
  - grid: [3]
    args:
      a: {shape: [32, 48]}
      b: {shape: [48, 16]}
      c: {shape: [32, 16]}
      scratch: {shape: [3, 16, 16]}
      ready: {shape: [3], values: [0, 0, 0]}
