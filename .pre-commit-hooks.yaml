# A changed contract bears on dumps that did not change, so the hook takes folders, and the cache keeps it quick.
- id: tileverify
  name: tileverify
  description: Prove Triton and cuTile kernels free of data races and out-of-bounds accesses. Name their folders in `args` or in tileverify.yaml.
  entry: scripts/build-and-run.sh check --quiet
  language: script
  pass_filenames: false
  files: \.(tir|tileir|mlir|ttir|tileirbc|tilebc|bc|cutile|bytecode|pair|ya?ml|npy|json)$
