kernel: offload_and_release_pages
params: [page_of, cache, saved, references, free_list, free_count, D]
grid: ["len(page_of)"]
requires:
  - all(0 <= page_of[i] < len(references) for i in range(len(page_of)))
  - cache.shape[0] == len(references)
  - cache.shape[1] == D
  - saved.shape[0] == len(page_of)
  - len(free_list) == len(references)
  - len(free_count) == 1
  - 0 <= free_count[0] <= len(free_list)
  - all(references[p] >= sum(1 for i in range(len(page_of)) if page_of[i] == p) for p in range(len(references)))
launches:
  - grid: [3]
    args:
      page_of: {shape: [3], values: [1, 2, 1]}
      cache: {shape: [4, 32]}
      saved: {shape: [3, 32]}
      references: {shape: [4], values: [0, 2, 2, 1]}
      free_list: {shape: [4]}
      free_count: {shape: [1], values: [1]}
