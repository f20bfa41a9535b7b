"""Small kernels of our own with the faults found in TileGym 1.5.1. See docs/findings.md."""

import cuda.tile as ct
from exporter import INT, export, f32
from tiles import Size, load_f32, positions


@export(dy=f32(3), gradients=f32(2), TILE=32)
def expert_gradient_overhang(dy: ct.Array, gradients: ct.Array, TILE: Size) -> None:
    """The experts' matrices are stacked, so only the last one's tail is cut off by the array."""
    tile, expert = ct.bid(0), ct.bid(1)
    rows = expert * dy.shape[1] + positions(tile, TILE)
    values = load_f32(dy, (expert, tile, 0), (1, TILE, TILE)).reshape((TILE, TILE))
    ct.scatter(gradients, (rows[:, None], positions(0, TILE)[None, :]), values)


@export(x=f32(1), out=f32(1), width=INT, pitch=INT, TILE=32)
def gated_product_zero_pitch(x: ct.Array, out: ct.Array, width: int, pitch: int, TILE: Size) -> None:
    """Lanes past the end belong to a second row, which a pitch of 0 lays over the first."""
    index = positions(ct.bid(0), TILE)
    row, column = index // width, index % width
    source = 2 * row * pitch + column
    ct.scatter(out, row * pitch + column, ct.gather(x, source) * ct.gather(x, source + width))


@export(x=f32(1), out=f32(1), TILE=32)
def undeclared_in_place(x: ct.Array, out: ct.Array, TILE: Size) -> None:
    """Compiled for two different arrays, and launched with one."""
    ct.store(out, ct.bid(0), 2 * ct.load(x, ct.bid(0), TILE))
