params: [out: pointer, batch, channels, height, width]
grid: [height, channels, batch]
requires:
  - batch * channels * height * width < 2**31
