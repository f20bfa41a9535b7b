kernel: kv_blocks_scatter
params: [blocks: array(1), pool: array(4)]
grid: ["pool.shape[1]", "pool.shape[0]", "cdiv(pool.shape[2], 8)"]
requires:
  - blocks.shape[0] == pool.shape[1] and pool.shape[3] == 32
  - disjoint(blocks)
  - all(len(blocks[b]) >= pool.shape[0] * pool.shape[2] * 32 for b in range(len(blocks)))
launches:
  - grid: [3, 2, 2]
    args:
      blocks: {shape: [3], values: [{elements: 704}, {elements: 704}, {elements: 704}]}
      pool: {shape: [2, 3, 11, 32]}
