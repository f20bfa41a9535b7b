kernel: rmsnorm_persistent
params: [out: array(2), x: array(2), gain: array(1), eps: scalar]
grid: [any]
requires:
  - x.shape[0] == out.shape[0] <= 2**30
  - 1 <= x.shape[1] == gain.shape[0] == out.shape[1] <= 256
launches:
  - grid: [3]
    args:
      out: {shape: [11, 200], stride: [208, 1]}
      x: {shape: [11, 200]}
      gain: {shape: [200]}
      eps: 0.000001
