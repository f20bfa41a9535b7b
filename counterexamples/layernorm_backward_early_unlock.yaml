kernel: layernorm_backward_early_unlock
params: [dy, dbiases, locks, WIDTH: constant]
grid: ["dy.shape[0]"]
requires:
  - 1 <= dbiases.shape[1] == dy.shape[1] <= WIDTH
  - dbiases.shape[0] == locks.shape[0] >= 1
  - zeroed(locks)
