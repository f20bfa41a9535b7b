params: [partials, masks, out]
grid: ["out.shape[0]", any]
requires:
  - partials.shape[0] == out.shape[0] == masks.shape[0]
  - partials.shape[1] == grid[1]
  - grid[1] <= 8
  - zeroed(masks)
