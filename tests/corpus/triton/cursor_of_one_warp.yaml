compiler: {name: triton, version: "3.6.0", num_warps: 1}
params: [x, y]
grid: [any]
