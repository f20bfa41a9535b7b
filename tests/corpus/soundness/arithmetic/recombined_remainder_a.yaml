params: [out: pointer, height, width, pitch]
grid: [any]
requires:
  - height > 0 and width > 0 and height * width < 2**31
  - grid[0] * pitch < 2**31
