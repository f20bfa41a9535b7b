kernel: layernorm_backward
params: [dy, x, gain, means, rstds, dx, dgains, dbiases, locks, WIDTH: constant]
grid: ["x.shape[0]"]
requires:
  - dy.shape[0] == dx.shape[0] == means.shape[0] == rstds.shape[0] == x.shape[0]
  - dy.shape[1] == dx.shape[1] == gain.shape[0] == x.shape[1]
  - dgains.shape[1] == dbiases.shape[1] == x.shape[1]
  - 1 <= x.shape[1] <= WIDTH
  - dgains.shape[0] == dbiases.shape[0] == locks.shape[0] >= 1
  - zeroed(locks)
ensures:
  - zeroed(locks)
launches:
  - grid: [7]
    args:
      dy: {shape: [7, 200]}
      x: {shape: [7, 200]}
      gain: {shape: [200]}
      means: {shape: [7]}
      rstds: {shape: [7]}
      dx: {shape: [7, 200]}
      dgains: {shape: [3, 200]}
      dbiases: {shape: [3, 200]}
      locks: {shape: [3], values: [0, 0, 0]}
