params: [x: pointer, m]
grid: [m]
launches: [{grid: [4], args: {x: {elements: 32}, m: 4}}]
