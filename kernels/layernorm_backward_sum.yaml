kernel: layernorm_backward_sum
params: [partials, out, ROWS: constant, COLUMNS: constant]
grid: ["cdiv(out.shape[0], COLUMNS)"]
requires:
  - partials.shape[1] == out.shape[0]
launches:
  - grid: [4]
    args: {partials: {shape: [11, 200]}, out: {shape: [200]}}
