params: [parts, mask, out]
grid: ["out.shape[0]"]
requires:
  - grid[0] <= 16
  - mask.shape[0] == 1
  - zeroed(mask)
