params: [p, rows, heads, row_stride, head_stride]
grid: [rows, heads]
requires: [heads <= 65535]
