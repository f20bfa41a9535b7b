# Causal attention for 45 new tokens of a sequence of 150, with the keys split three ways.
version: 1
buffers:
  partials: {shape: [3, 2, 45, 32]}
  logsums: {shape: [3, 2, 45]}
stages:
  - dump: ../kernels/attention_splitk.tir
    grid: [2, 2, 3]
    args:
      q: {shape: [2, 45, 32]}
      k: {shape: [2, 150, 32]}
      v: {shape: [2, 150, 32]}
      partials: partials
      logsums: logsums
      scale: 0.5
  - dump: ../kernels/attention_splitk_merge.tir
    grid: [2, 2]
    args: {partials: partials, logsums: logsums, out: {shape: [2, 45, 32]}}
