params: [out: pointer, channels, height, width]
grid: ["cdiv(width, 16)", height + 1, channels]
requires:
  - channels * height * width < 2**31
