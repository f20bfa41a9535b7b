kernel: copy_on_write_pages
params: [layers, pairs, T]
grid: ["pairs.shape[0]", "len(layers)"]
requires:
  - disjoint(layers)
  - pairs.shape[1] == 2
  - all(layers[i].shape[0] == layers[0].shape[0] for i in range(len(layers)))
  - all(0 <= pairs[i, j] < layers[0].shape[0] for i in range(pairs.shape[0]) for j in range(pairs.shape[1]))
  - all(pairs[i, 1] != pairs[j, 1] for i in range(len(pairs)) for j in range(i))
  - all(pairs[i, 0] != pairs[j, 1] for i in range(len(pairs)) for j in range(len(pairs)))
launches:
  - grid: [2, 2]
    args:
      layers: [{shape: [5, 40]}, {shape: [5, 40]}]
      pairs: {shape: [2, 2], values: [0, 3, 0, 4]}
