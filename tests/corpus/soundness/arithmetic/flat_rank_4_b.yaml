params: [out: pointer, batch, channels, height, width]
grid: [height, channels + 1, batch]
requires:
  - batch * channels * height * width < 2**31 and height == 1
launches:
  - {grid: [1, 2, 2], args: {out: {elements: 3}, batch: 2, channels: 1, height: 1, width: 1}}
