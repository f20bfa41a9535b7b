kernel: rope_fused_qkv
params: [qkv, cos_sin, positions, heads, head_size, half, H, T]
grid: ["qkv.shape[0]", "cdiv(heads, H)"]
requires:
  - 1 <= heads <= 1024
  - 1 <= half <= T
  - 2 * half <= head_size <= 1024
  - heads * head_size <= qkv.shape[1]
  - len(positions) == qkv.shape[0]
  - all(0 <= positions[i] < cos_sin.shape[0] for i in range(len(positions)))
  - cos_sin.shape[1] == 2 * half
launches:
  - grid: [2, 1]
    args:
      qkv: {shape: [2, 96]}
      cos_sin: {shape: [8, 16]}
      positions: {shape: [2], values: [3, 5]}
      heads: 3
      head_size: 24
      half: 8
