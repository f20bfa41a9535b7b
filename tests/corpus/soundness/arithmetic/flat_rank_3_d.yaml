params: [out: pointer, channels, height, width]
grid: ["cdiv(width, 16)", height, channels]
requires:
  - channels * height * width <= 257 and height == 1
launches:
  - {grid: [1, 1, 257], args: {out: {elements: 256}, channels: 257, height: 1, width: 1}}
