params: [f: array(1), h: array(1)]
grid: [any]
requires: ["len(f) == 1", "len(h) == 1", "zeroed(h)", "f[0] == -grid[0]"]
