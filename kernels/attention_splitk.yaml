kernel: attention_splitk
params: [q, k, v, partials, logsums, scale]
grid: ["cdiv(q.shape[1], 32)", "q.shape[0]", "partials.shape[0]"]
requires:
  - logsums.shape[0] == partials.shape[0]
  - q.shape[0] == k.shape[0] == v.shape[0] == partials.shape[1] == logsums.shape[1]
  - partials.shape[2] == logsums.shape[2] == q.shape[1] <= k.shape[1] == v.shape[1]
  - q.shape[2] == k.shape[2] == v.shape[2] == partials.shape[3] == 32
launches:
  - grid: [2, 2, 3]
    args:
      q: {shape: [2, 45, 32]}
      k: {shape: [2, 150, 32]}
      v: {shape: [2, 150, 32]}
      partials: {shape: [3, 2, 45, 32]}
      logsums: {shape: [3, 2, 45]}
      scale: 0.5
