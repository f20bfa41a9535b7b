"""Scales the queries and keys of a fused projection in place."""

import functools
import math

import cuda.tile as ct
import torch
from torch import nn


@ct.kernel
def scale_kernel(q, k, gain, TILE: ct.Constant[int]):
    row, cols = ct.bid(0), ct.arange(TILE, dtype=ct.int32)
    inside = cols < gain.shape[0]
    g = ct.gather(gain, cols)
    ct.scatter(q, (row, cols), g * ct.gather(q, (row, cols)), mask=inside, check_bounds=False)
    ct.scatter(k, (row, cols), g * ct.gather(k, (row, cols)))


@functools.lru_cache
def tile_for(width):
    return 2 ** math.ceil(math.log2(width))


class Projection(nn.Module):
    def __init__(self, width):
        super().__init__()
        assert width <= 1024
        self.qkv = nn.Linear(width, 3 * width)
        self.register_buffer("gain", torch.ones(width))

    def forward(self, x):
        q, k, v = self.qkv(x).flatten(0, -2).chunk(3, dim=-1)
        ct.launch(torch.cuda.current_stream(), (q.size(0),), scale_kernel, (q, k, self.gain, tile_for(q.size(1))))
        return q, k, v


def test_projection():
    with torch.no_grad():
        q, _, _ = Projection(64).cuda()(torch.randn(2, 8, 64, device="cuda"))
    assert q.shape == (16, 64)
