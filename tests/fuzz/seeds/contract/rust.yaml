params: [out: partition(1), p: pointer, n, alpha]
constants: {T: 2**4}
requires: [zeroed(p), "ascending(out) and out.tile[0] == T"]
in_place: [[out, p]]
self_overlap: [out]
max_elements: 2**40
tolerance: {relative: 1e-3}
launches:
  - grid: [2]
    args: {out: {shape: [20], stride: [3], tile: [16]}, p: {elements: 8, same_as: out, offset: 1}, alpha: .inf}
