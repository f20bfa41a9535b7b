kernel: segment_mean_empty_segment
params: [rows, starts, out, WIDTH: constant]
grid: ["out.shape[0]"]
outputs: [out]
requires:
  - starts.shape[0] == out.shape[0] + 1
  - rows.shape[1] == out.shape[1] == WIDTH
  - all(0 <= starts[s] <= starts[s + 1] <= rows.shape[0] for s in range(out.shape[0]))
launches:
  - grid: [3]
    args: {rows: {shape: [9, 64]}, starts: {shape: [4], values: [0, 2, 6, 9]}, out: {shape: [3, 64]}}
