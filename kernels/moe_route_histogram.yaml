kernel: moe_route_histogram
params: [experts, rows, offsets, TOKENS: constant]
grid: ["offsets.shape[0] - 1"]
requires:
  - rows.shape[0] == experts.shape[0] and rows.shape[1] == experts.shape[1] == 2
  - all(0 <= experts[t, p] < grid[0] for t in range(experts.shape[0]) for p in range(2))
ensures:
  - ascending(offsets)
  - all(0 <= offsets[e] <= 2 * experts.shape[0] for e in range(offsets.shape[0]))
launches:
  - grid: [5]
    args:
      experts:
        shape: [19, 2]
        values: [0, 1, 4, 0, 1, 3, 3, 4, 0, 4, 1, 0, 4, 3, 0, 3, 4, 1, 0, 1,
                 3, 0, 4, 0, 1, 4, 0, 3, 4, 1, 0, 4, 3, 1, 0, 4, 1, 0]
      rows: {shape: [19, 2]}
      offsets: {shape: [6]}
