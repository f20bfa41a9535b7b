kernel: repetition_penalty
params: [logits, seen, counts, penalty, T]
grid: ["logits.shape[0]"]
requires:
  - seen.shape[0] == logits.shape[0]
  - len(counts) == logits.shape[0]
  - seen.shape[1] <= 2**20
  - all(0 <= counts[i] <= seen.shape[1] for i in range(len(counts)))
  - all(0 <= seen[i, j] < logits.shape[1] for i in range(seen.shape[0]) for j in range(seen.shape[1]))
  - all(seen[r, i] != seen[r, j] for r in range(len(counts)) for i in range(counts[r]) for j in range(i))
launches:
  - grid: [2]
    args:
      logits: {shape: [2, 40]}
      seen: {shape: [2, 4], values: [3, 9, 0, 0, 0, 7, 5, 0]}
      counts: {shape: [2], values: [2, 3]}
      penalty: 1.2
