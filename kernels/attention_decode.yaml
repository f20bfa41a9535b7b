kernel: attention_decode
params:
  - partials: array(4)
  - logsums: array(3)
  - q: array(3)
  - k_cache: array(3)
  - v_cache: array(3)
  - length: array(1)
  - scale: scalar
grid: ["q.shape[0]", "partials.shape[0]"]
requires:
  - logsums.shape[0] == partials.shape[0]
  - partials.shape[1] == logsums.shape[1] == k_cache.shape[0] == v_cache.shape[0] == q.shape[0]
  - 1 <= partials.shape[2] == logsums.shape[2] == q.shape[1] <= 16
  - partials.shape[3] == k_cache.shape[2] == v_cache.shape[2] == q.shape[2] == 32
  - contiguous(k_cache) and contiguous(v_cache)
  - length.shape[0] == 1
  - 1 <= length[0] <= k_cache.shape[1] == v_cache.shape[1]
launches:
  - grid: [2, 4]
    args:
      partials: {shape: [4, 2, 3, 32]}
      logsums: {shape: [4, 2, 3]}
      q: {shape: [2, 3, 32]}
      k_cache: {shape: [2, 90, 32]}
      v_cache: {shape: [2, 90, 32]}
      length: {shape: [1], values: [75]}
      scale: 0.5
