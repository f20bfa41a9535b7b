kernel: merge_attention_states
params: [out, lse, extra, extra_lse, token_of, D]
grid: ["len(token_of)", "out.shape[1]"]
requires:
  - distinct(token_of)
  - all(0 <= token_of[i] < out.shape[0] for i in range(len(token_of)))
  - out.shape[2] == D
  - lse.shape[0] == out.shape[1]
  - lse.shape[1] == out.shape[0]
  - extra.shape[0] == len(token_of)
  - extra.shape[1] == out.shape[1]
launches:
  - grid: [3, 2]
    args:
      out: {shape: [5, 2, 32]}
      lse: {shape: [2, 5]}
      extra: {shape: [3, 2, 32]}
      extra_lse: {shape: [2, 3]}
      token_of: {shape: [3], values: [4, 0, 2]}
