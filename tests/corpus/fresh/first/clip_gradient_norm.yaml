kernel: clip_gradient_norm
params: [grad, partial, barrier, norm, limit, T]
grid: ["len(partial)"]
requires:
  - len(partial) <= 256
  - len(barrier) == 1
  - zeroed(barrier)
  - len(norm) == 1
launches:
  - grid: [3]
    args:
      grad: {shape: [100]}
      partial: {shape: [3]}
      barrier: {shape: [1], values: [0]}
      norm: {shape: [1]}
      limit: 1.0
