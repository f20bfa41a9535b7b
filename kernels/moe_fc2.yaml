kernel: moe_fc2
params: [codes, scales, w_codes, w_scales, offsets, out]
grid: ["w_codes.shape[0]", "cdiv(w_codes.shape[1], 64)"]
requires:
  - scales.shape[0] == out.shape[0] == codes.shape[0]
  - 8 * scales.shape[1] == 8 * w_scales.shape[2] == w_codes.shape[2] == codes.shape[1]
  - w_scales.shape[0] == w_codes.shape[0] == offsets.shape[0] - 1
  - out.shape[1] == w_scales.shape[1] == w_codes.shape[1]
  - ascending(offsets)
  - all(0 <= offsets[e] <= codes.shape[0] for e in range(offsets.shape[0]))
launches:
  - grid: [3, 2]
    args:
      codes: {shape: [42, 24]}
      scales: {shape: [42, 3]}
      w_codes: {shape: [3, 80, 24]}
      w_scales: {shape: [3, 80, 3]}
      offsets: {shape: [4], values: [0, 35, 35, 42]}
      out: {shape: [42, 80]}
