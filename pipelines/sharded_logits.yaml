# Two streams fill half of the logits each, and softmax waits for both: see kernels/logits_on_two_streams.pair.
version: 1
buffers:
  hidden: {shape: [20, 150]}
  logits: {shape: [20, 90]}
stages:
  - dump: ../kernels/logits_shard.tir
    grid: [2, 2]
    args: {hidden: hidden, weights: {shape: [150, 45]}, logits: logits, start: 0}
  - dump: ../kernels/logits_shard.tir
    grid: [2, 2]
    seed: 2
    args: {hidden: hidden, weights: {shape: [150, 45]}, logits: logits, start: 45}
  - dump: ../kernels/softmax.tir
    grid: [20]
    args: {logits: logits, out: {shape: [20, 90]}, temperature: 1.0}
