kernel: multi_tensor_adamw_unscaled_chunk
params: [weights, grads, means, squares, tensor_of, chunk_of, tiles_per_chunk, rate, decay, T]
grid: ["len(tensor_of)"]
requires:
  - disjoint(weights)
  - disjoint(means)
  - disjoint(squares)
  - len(grads) == len(weights)
  - len(means) == len(weights)
  - len(squares) == len(weights)
  - all(len(means[i]) == len(weights[i]) == len(squares[i]) == len(grads[i]) for i in range(len(weights)))
  - len(chunk_of) == len(tensor_of)
  - 1 <= tiles_per_chunk <= 1024
  - all(0 <= tensor_of[i] < len(weights) for i in range(len(tensor_of)))
  - all(0 <= chunk_of[i] < 2**15 for i in range(len(chunk_of)))
  - all(tensor_of[i] != tensor_of[j] or chunk_of[i] != chunk_of[j] for i in range(len(tensor_of)) for j in range(i))
launches:
  - grid: [3]
    args:
      weights: [{shape: [100]}, {shape: [20]}]
      grads: [{shape: [100]}, {shape: [20]}]
      means: [{shape: [100]}, {shape: [20]}]
      squares: [{shape: [100]}, {shape: [20]}]
      tensor_of: {shape: [3], values: [0, 0, 1]}
      chunk_of: {shape: [3], values: [0, 1, 0]}
      tiles_per_chunk: 2
      rate: 0.01
      decay: 0.1
