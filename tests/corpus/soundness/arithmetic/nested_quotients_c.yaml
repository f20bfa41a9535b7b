params: [out: pointer, channels, height, width]
grid: ["channels * height * width"]
requires:
  - channels > 0 and height > 0 and width > 0
