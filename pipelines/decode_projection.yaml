# RMSNorm, then a projection as a dependent launch: see kernels/norm_then_projection.pair.
version: 1
buffers:
  hidden: {shape: [20, 150]}
stages:
  - dump: ../kernels/decode_norm.tir
    grid: [20]
    args: {x: {shape: [20, 150]}, gain: {shape: [150]}, hidden: hidden, eps: 0.00001}
  - dump: ../kernels/decode_projection.tir
    grid: [2, 3]
    args: {hidden: hidden, weights: {shape: [150, 70]}, out: {shape: [20, 70]}}
