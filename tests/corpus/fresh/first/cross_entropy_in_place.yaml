kernel: cross_entropy_in_place
params: [logits, labels, loss, T]
grid: ["logits.shape[0]"]
requires:
  - len(labels) == logits.shape[0]
  - len(loss) == len(labels)
  - all(labels[i] == -100 or 0 <= labels[i] < logits.shape[1] for i in range(len(labels)))
launches:
  - grid: [3]
    args:
      logits: {shape: [3, 40]}
      labels: {shape: [3], values: [7, -100, 39]}
      loss: {shape: [3]}
