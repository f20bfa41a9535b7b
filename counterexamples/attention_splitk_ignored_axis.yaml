kernel: attention_splitk_ignored_axis
params: [q, k, v, partials, logsums, scale]
grid: ["cdiv(q.shape[1], 32)", "q.shape[0]", "partials.shape[0]"]
requires:
  - logsums.shape[0] == partials.shape[0]
  - q.shape[0] == k.shape[0] == v.shape[0] == partials.shape[1] == logsums.shape[1]
  - partials.shape[2] == logsums.shape[2] == q.shape[1] <= k.shape[1] == v.shape[1]
  - q.shape[2] == k.shape[2] == v.shape[2] == partials.shape[3] == 32
