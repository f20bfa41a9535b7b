kernel: hamming_distance
params: [left, right, out, TILE: constant]
grid: ["cdiv(out.shape[0], TILE)"]
requires:
  - left.shape[0] == right.shape[0] == out.shape[0]
launches:
  - grid: [2]
    args:
      left:
        shape: [40]
        values: [5835, -5219, -9392, 27909, -7928, -14820, 24687, -28833, -3831, -12417,
                 -30809, 14298, 32503, 18413, -11639, 2536, 22772, -12343, -4926, 27285,
                 -19963, 28054, 11532, -4161, 18846, -5919, -9241, 7421, 27687, 13999,
                 11047, 7872, 22234, -4394, 15869, -3808, 6841, 9567, -8664, 27385]
      right:
        shape: [40]
        values: [994, 196, 3044, 367, 2230, 3119, 689, 1882, 2358, 3183,
                 2050, 2209, 2269, 1891, 123, 3908, 3412, 1508, 1493, 2650,
                 3649, 2226, 1122, 454, 2078, 686, 2436, 3347, 3218, 2140,
                 569, 2780, 728, 1859, 825, 3480, 237, 3489, 1064, 1763]
      # The interpreter cannot run the library, so `confirm` compares the GPU with this.
      out: {shape: [40], expect: hamming_distance.npy}
