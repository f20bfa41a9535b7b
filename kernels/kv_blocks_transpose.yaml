kernel: kv_blocks_transpose
params: [targets: array(1), sources: array(1), places: scalar, heads: scalar, channels: scalar]
grid: ["targets.shape[0]", heads]
requires:
  - sources.shape[0] == targets.shape[0]
  - places >= 1 and 1 <= channels <= 64 and places * heads * channels < 2**31
  - disjoint(targets)
  - all(len(targets[b]) >= places * heads * channels for b in range(len(targets)))
  - all(len(sources[b]) >= places * heads * channels for b in range(len(sources)))
launches:
  - grid: [2, 3]
    args:
      targets: {shape: [2], values: [{elements: 600}, {elements: 600}]}
      sources: {shape: [2], values: [{elements: 600}, {elements: 600}]}
      places: 5
      heads: 3
      channels: 40
