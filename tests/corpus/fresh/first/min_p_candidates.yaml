kernel: min_p_candidates
params: [probs, threshold, count, tokens, kept, T]
grid: ["cdiv(probs.shape[1], T)", "probs.shape[0]"]
requires:
  - zeroed(count)
  - len(count) == probs.shape[0]
  - len(threshold) == len(count)
  - probs.shape[0] == tokens.shape[0] and probs.shape[1] == tokens.shape[1]
  - probs.shape[0] == kept.shape[0] and probs.shape[1] == kept.shape[1]
launches:
  - grid: [3, 2]
    args:
      probs: {shape: [2, 40]}
      threshold: {shape: [2]}
      count: {shape: [2], values: [0, 0]}
      tokens: {shape: [2, 40]}
      kept: {shape: [2, 40]}
