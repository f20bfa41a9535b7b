version: 1
kernel: overlap
params: [out: pointer]
grid: [3]
launches: [{grid: [3], args: {out: {elements: 160}}}]
---
kernel: opaque
