kernel: python150_chosen_array
params: [left, right, side]
grid: [1]
requires:
  - left.shape[0] == right.shape[0] >= 1
