kernel: causal_conv_ring_update
params: [x, taps, ring, line_of, lengths, T]
grid: ["x.shape[0]", "cdiv(x.shape[2], T)"]
requires:
  - len(line_of) == x.shape[0]
  - len(lengths) == x.shape[0]
  - all(-1 <= line_of[i] < ring.shape[0] for i in range(len(line_of)))
  - all(line_of[i] < 0 or line_of[i] != line_of[j] for i in range(len(line_of)) for j in range(i))
  - all(0 <= lengths[i] <= 2**24 for i in range(len(lengths)))
  - x.shape[1] <= 16
  - 1 <= taps.shape[0] <= ring.shape[1]
  - ring.shape[2] == x.shape[2]
launches:
  - grid: [3, 2]
    args:
      x: {shape: [3, 2, 20]}
      taps: {shape: [4, 20]}
      ring: {shape: [4, 4, 20]}
      line_of: {shape: [3], values: [2, -1, 0]}
      lengths: {shape: [3], values: [5, 0, 2]}
