"""A transpose whose tile is tuned once for each shape."""

from math import ceil
from types import SimpleNamespace

import cuda.tile as ct
import torch
from cuda.tile.tune import exhaustive_search

CONFIGS = [SimpleNamespace(rows=32, cols=32), SimpleNamespace(rows=16, cols=64)]
_best = {}


@ct.kernel
def transpose_kernel(x, out, ROWS: ct.Constant[int], COLS: ct.Constant[int]):
    i, j = ct.bid(0), ct.bid(1)
    ct.store(out, (j, i), ct.load(x, (i, j), (ROWS, COLS)).transpose())


def transpose(x):
    m, n = x.shape
    if n > 1 << 20:
        raise ValueError("too wide")
    out = x.new_empty(n, m)
    stream = torch.cuda.current_stream()

    def grid(config):
        return ceil(m / config.rows), ceil(n / config.cols)

    def arguments(config):
        return x, out, config.rows, config.cols

    key = f"{m}x{n}"
    if key not in _best:
        _best[key] = exhaustive_search(CONFIGS, stream, grid, transpose_kernel, arguments, quiet=True).best.config
    ct.launch(stream, grid(_best[key]), transpose_kernel, arguments(_best[key]))
    return out


def test_transpose():
    x = torch.randn(128, 128, device="cuda")
    assert torch.equal(transpose(x), x.T)
