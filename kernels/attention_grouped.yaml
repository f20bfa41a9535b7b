kernel: attention_grouped
params: [out: partition(2), q: array(2), k: array(2), v: array(2), group: scalar, scale: scalar]
grid: ["cdiv(out.shape[0], 32)", "cdiv(out.shape[1], 32)"]
requires:
  - out.tile[0] == out.tile[1] == 32
  - q.shape[0] == k.shape[0] == v.shape[0] == out.shape[0]
  - group >= 1 and k.shape[1] == v.shape[1] and k.shape[1] % 32 == 0
  - q.shape[1] == out.shape[1] == group * k.shape[1]
launches:
  - grid: [3, 6]
    args:
      out: {shape: [70, 192], tile: [32, 32]}
      q: {shape: [70, 192]}
      k: {shape: [70, 64]}
      v: {shape: [70, 64]}
      group: 3
      scale: 0.5
