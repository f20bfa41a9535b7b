params: [out: pointer, channels, height, width]
grid: ["cdiv(width, 16)", height, channels]
requires:
  - channels * height * width < 2**31
