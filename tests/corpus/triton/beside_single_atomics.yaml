compiler: {name: triton, version: "3.6.0", num_warps: 4}
params: [x, y]
grid: [any]
