kernel: rust050_store_after_if
params: [out: partition(2)]
grid: ["out.shape[0]", "cdiv(out.shape[1], 64)"]
requires:
  - out.tile[0] == 1 and out.tile[1] == 64
  - out.shape[1] % 64 == 0
