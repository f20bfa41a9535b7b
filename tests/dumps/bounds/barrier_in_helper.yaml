params: [f: array(1)]
grid: [any]
requires: ["len(f) == 1", "zeroed(f)"]
