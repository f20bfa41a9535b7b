kernel: moe_quantize_by_expert
params: [x, experts, codes, scales, WIDTH: constant]
grid: ["x.shape[0]", "cdiv(x.shape[1], WIDTH)", 2]
requires:
  - experts.shape[0] == x.shape[0] and experts.shape[1] == 2
  - scales.shape[0] == codes.shape[0] and 16 * scales.shape[1] == 2 * codes.shape[1] == x.shape[1]
  - all(0 <= experts[t, p] < codes.shape[0] for t in range(experts.shape[0]) for p in range(2))
  - all(experts[t, 0] != experts[t, 1] for t in range(experts.shape[0]))
