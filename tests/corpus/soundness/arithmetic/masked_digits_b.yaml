params: [out: pointer, channels, height, width, size]
grid: ["cdiv(width, 4)", "cdiv(height, 4)", channels]
requires:
  - channels * height * width < 2**31 and width == 4 and height == 1
launches:
  - {grid: [1, 1, 2], args: {out: {elements: 8}, channels: 2, height: 1, width: 4, size: 8}}
