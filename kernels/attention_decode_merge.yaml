kernel: attention_decode_merge
params: [out: partition(3), partials: array(4), logsums: array(3)]
grid: ["out.shape[0]", "out.shape[1]"]
requires:
  - out.tile[0] == out.tile[1] == 1 and out.tile[2] == 32
  - 1 <= logsums.shape[0] == partials.shape[0] <= 8
  - partials.shape[1] == logsums.shape[1] == out.shape[0]
  - partials.shape[2] == logsums.shape[2] == out.shape[1]
  - partials.shape[3] == out.shape[2] == 32
launches:
  - grid: [2, 3]
    args:
      out: {shape: [2, 3, 32], tile: [1, 1, 32]}
      partials: {shape: [5, 2, 3, 32]}
      logsums: {shape: [5, 2, 3]}
