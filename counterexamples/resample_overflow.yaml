kernel: resample_overflow
params: [x, out]
grid: ["cdiv(out.shape[0], 64)"]
requires:
  - 1 <= x.shape[0] <= 3 * out.shape[0]
launches:
  - grid: [2]
    args: {x: {shape: [300]}, out: {shape: [100]}}
