# An NVFP4 mixture of experts: 53 tokens of 80 channels pick 2 of 3 experts of 48 hidden channels.
version: 1
buffers:
  w1_codes: {shape: [3, 96, 40]}
  w1_scales: {shape: [3, 96, 5]}
  w2_codes: {shape: [3, 80, 24]}
  w2_scales: {shape: [3, 80, 3]}
  experts: {shape: [53, 2]}
  gates: {shape: [53, 2]}
  rows: {shape: [53, 2]}
  offsets: {shape: [4]}
  x_codes: {shape: [106, 40]}
  x_scales: {shape: [106, 5]}
  hidden_codes: {shape: [106, 24]}
  hidden_scales: {shape: [106, 3]}
  y: {shape: [106, 80]}
requires:
  - x_codes.shape[0] == 2 * experts.shape[0]
stages:
  # Loading the model.
  - dump: ../kernels/moe_quantize_weights.tir
    grid: [3, 3, 2]
    seed: 2
    args: {weights: {shape: [3, 96, 80]}, codes: w1_codes, scales: w1_scales}
  - dump: ../kernels/moe_quantize_weights.tir
    grid: [3, 3, 1]
    seed: 3
    args: {weights: {shape: [3, 80, 48]}, codes: w2_codes, scales: w2_scales}

  # The six launches of the layer.
  - dump: ../kernels/moe_route_pairwise.tir
    grid: [53]
    seed: 4
    args: {logits: {shape: [53, 3]}, experts: experts, gates: gates}
  - dump: ../kernels/moe_route_histogram.tir
    grid: [3]
    args: {experts: experts, rows: rows, offsets: offsets}
  - dump: ../kernels/moe_quantize.tir
    grid: [53, 2, 2]
    args: {x: {shape: [53, 80]}, rows: rows, codes: x_codes, scales: x_scales}
  - dump: ../kernels/moe_fc1.tir
    grid: [3, 2]
    args:
      codes: x_codes
      scales: x_scales
      w_codes: w1_codes
      w_scales: w1_scales
      offsets: offsets
      out_codes: hidden_codes
      out_scales: hidden_scales
  - dump: ../kernels/moe_fc2.tir
    grid: [3, 2]
    args:
      codes: hidden_codes
      scales: hidden_scales
      w_codes: w2_codes
      w_scales: w2_scales
      offsets: offsets
      out: y
  - dump: ../kernels/moe_finalize.tir
    grid: [53, 2]
    args: {y: y, rows: rows, gates: gates, out: {shape: [53, 80]}}
