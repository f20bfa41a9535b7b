kernel: moe_fc1
params: [codes, scales, w_codes, w_scales, offsets, out_codes, out_scales]
grid: ["w_codes.shape[0]", "cdiv(w_codes.shape[1], 64)"]
requires:
  - scales.shape[0] == out_codes.shape[0] == out_scales.shape[0] == codes.shape[0]
  - 8 * scales.shape[1] == 8 * w_scales.shape[2] == w_codes.shape[2] == codes.shape[1]
  - w_scales.shape[0] == w_codes.shape[0] == offsets.shape[0] - 1
  - 32 * out_scales.shape[1] == 4 * out_codes.shape[1] == w_scales.shape[1] == w_codes.shape[1]
  - ascending(offsets)
  - all(0 <= offsets[e] <= codes.shape[0] for e in range(offsets.shape[0]))
launches:
  - grid: [3, 2]
    args:
      codes: {shape: [42, 40]}
      scales: {shape: [42, 5]}
      w_codes: {shape: [3, 96, 40]}
      w_scales: {shape: [3, 96, 5]}
      offsets: {shape: [4], values: [0, 35, 35, 42]}
      out_codes: {shape: [42, 24]}
      out_scales: {shape: [42, 3]}
