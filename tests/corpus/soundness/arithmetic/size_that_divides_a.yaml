params: [cache: pointer, width: scalar, packet: scalar]
grid: [width, any, any]
requires:
  - packet >= 1
  - width % packet == 0
  - width * grid[1] * grid[2] < 2**31
