kernel: symmetric_gram
params: [a, b, c, T]
grid: ["cdiv(c.shape[0], T)", "cdiv(c.shape[0], T)"]
requires:
  - a.shape[0] == c.shape[0]
  - a.shape[1] == b.shape[0]
  - b.shape[1] == c.shape[1]
  - c.shape[0] == c.shape[1]
launches:
  - grid: [3, 3]
    args:
      a: {shape: [40, 16]}
      b: {shape: [16, 40]}
      c: {shape: [40, 40]}
