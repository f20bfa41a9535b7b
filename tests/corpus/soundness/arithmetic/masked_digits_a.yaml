params: [out: pointer, channels, height, width, size]
grid: ["cdiv(width, 4)", "cdiv(height, 4)", channels]
requires:
  - channels * height * width < 2**31
