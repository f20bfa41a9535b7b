params: [out: pointer, pitch]
grid: [any, 1, 1]
requires:
  - grid[0] <= 2**16  # else a race of the store_ptr_tko at rows.tir:13 with itself, in different blocks, on out is neither ruled out nor shown
  - pitch <= 2**16  # else a race of the store_ptr_tko at rows.tir:13 with itself, in different blocks, on out is neither ruled out nor shown
  - pitch >= 64  # else two blocks race on `out` at rows.tir:13
launches:
  - {grid: [3], args: {out: {elements: 192}, pitch: 64}}
  - {grid: [2], args: {out: {elements: 160}, pitch: 80}}
