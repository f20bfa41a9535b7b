kernel: persistent_rnn_stale_barrier
params: [inputs, weight, state, outputs, barrier, T]
grid: ["cdiv(state.shape[1], T)"]
requires:
  - state.shape[0] == 2
  - state.shape[1] <= 4096
  - inputs.shape[0] == outputs.shape[0] and inputs.shape[1] == outputs.shape[1]
  - inputs.shape[1] == state.shape[1]
  - inputs.shape[0] <= 2**20
  - weight.shape[0] == state.shape[1]
  - weight.shape[1] == state.shape[1]
  - len(barrier) == 1
  - zeroed(barrier)
launches:
  - grid: [2]
    args:
      inputs: {shape: [3, 32]}
      weight: {shape: [32, 32]}
      state: {shape: [2, 32]}
      outputs: {shape: [3, 32]}
      barrier: {shape: [1], values: [0]}
