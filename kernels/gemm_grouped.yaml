kernel: gemm_grouped
params:
  - cs: array(1)
  - lefts: array(1)
  - rights: array(1)
  - heights: array(1)
  - width: scalar
  - depth: scalar
grid: ["cs.shape[0]", "cdiv(width, 32)"]
requires:
  - lefts.shape[0] == rights.shape[0] == heights.shape[0] == cs.shape[0]
  - depth >= 1
  - all(heights[g] >= 0 for g in range(heights.shape[0]))
  - disjoint(cs)
  - all(len(lefts[g]) >= heights[g] * depth for g in range(len(lefts)))
  - all(len(rights[g]) >= depth * width for g in range(len(rights)))
  - all(len(cs[g]) >= heights[g] * width for g in range(len(cs)))
launches:
  - grid: [2, 2]
    args:
      cs: {shape: [2], values: [{elements: 1400}, {elements: 280}]}
      lefts: {shape: [2], values: [{elements: 1750}, {elements: 350}]}
      rights: {shape: [2], values: [{elements: 2000}, {elements: 2000}]}
      heights: {shape: [2], values: [35, 7]}
      width: 40
      depth: 50
