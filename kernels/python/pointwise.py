"""Kernels in which each output element comes from one place in each input."""

import cuda.tile as ct
from exporter import FLOAT, export, f16, f32
from tiles import Size


@export(x=f32(1), y=f32(1), alpha=FLOAT, TILE=128)
def axpy(x: ct.Array, y: ct.Array, alpha: float, TILE: Size) -> None:
    """y += alpha * x, by any number of blocks."""
    for tile in range(ct.bid(0), ct.cdiv(y.shape[0], TILE), ct.num_blocks(0)):
        ct.store(y, tile, ct.load(y, tile, TILE) + alpha * ct.load(x, tile, TILE))


@export(x=f16(2), out=f16(2), TILE=32)
def transpose(x: ct.Array, out: ct.Array, TILE: Size) -> None:
    row, column = ct.bid(0), ct.bid(1)
    ct.store(out, (column, row), ct.load(x, (row, column), (TILE, TILE)).transpose())
