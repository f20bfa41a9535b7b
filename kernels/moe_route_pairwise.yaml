kernel: moe_route_pairwise
params: [logits, experts, gates, EXPERTS: constant]
grid: ["logits.shape[0]"]
requires:
  - experts.shape[0] == gates.shape[0] == logits.shape[0]
  - 2 == experts.shape[1] == gates.shape[1] <= logits.shape[1] <= EXPERTS
launches:
  - grid: [9]
    args: {logits: {shape: [9, 11]}, experts: {shape: [9, 2]}, gates: {shape: [9, 2]}}
  - grid: [2]
    args:
      logits: {shape: [2, 4], values: [1, 1, 1, 1, 0, 2, 3, 2]}
      experts: {shape: [2, 2]}
      gates: {shape: [2, 2]}
