kernel: attention_splitk_merge
params: [partials, logsums, out]
grid: ["cdiv(out.shape[1], 32)", "out.shape[0]"]
requires:
  - logsums.shape[0] == partials.shape[0] >= 1
  - partials.shape[1] == logsums.shape[1] == out.shape[0]
  - partials.shape[2] == logsums.shape[2] == out.shape[1]
  - partials.shape[3] == out.shape[2] == 32
launches:
  - grid: [2, 2]
    args:
      partials: {shape: [3, 2, 45, 32]}
      logsums: {shape: [3, 2, 45]}
      out: {shape: [2, 45, 32]}
