kernel: verify_draft_tokens
params: [draft, target, bonus, cu_drafts, out, accepted]
grid: ["len(bonus)"]
requires:
  - len(cu_drafts) == len(bonus) + 1
  - ascending(cu_drafts)
  - all(0 <= cu_drafts[i] <= len(draft) for i in range(len(cu_drafts)))
  - len(target) == len(draft)
  - len(out) == len(draft) + len(bonus)
  - len(accepted) == len(bonus)
launches:
  - grid: [2]
    args:
      draft: {shape: [5], values: [1, 2, 3, 4, 5]}
      target: {shape: [5], values: [1, 2, 3, 0, 5]}
      bonus: {shape: [2], values: [8, 9]}
      cu_drafts: {shape: [3], values: [0, 2, 5]}
      out: {shape: [7]}
      accepted: {shape: [2]}
