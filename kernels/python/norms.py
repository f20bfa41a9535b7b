"""LayerNorm over the rows of a matrix, forward and backward."""

import cuda.tile as ct
from exporter import FLOAT, export, f16, f32, i32
from tiles import Size, load_f32, lock, positions, unlock


def centred(x: ct.Array, row: int, chunk: int, mean: ct.Tile, size: int) -> ct.Tile:
    """x - mean, and zero past the end of the row."""
    inside = positions(chunk, size) < x.shape[1]
    return ct.where(inside, load_f32(x, (row, chunk), (1, size)) - mean, 0.0)


@export(x=f16(2), gain=f16(1), bias=f16(1), out=f16(2), means=f32(1), rstds=f32(1), eps=FLOAT, TILE=128)
def layernorm(
    x: ct.Array,
    gain: ct.Array,
    bias: ct.Array,
    out: ct.Array,
    means: ct.Array,
    rstds: ct.Array,
    eps: float,
    TILE: Size,
) -> None:
    """Also keeps each row's mean and reciprocal standard deviation for the backward pass."""
    row, chunks = ct.bid(0), ct.cdiv(x.shape[1], TILE)
    sums = ct.zeros((1, TILE), ct.float32)
    for chunk in range(chunks):
        sums += load_f32(x, (row, chunk), (1, TILE))
    mean = ct.sum(sums) / x.shape[1]

    squares = ct.zeros((1, TILE), ct.float32)
    for chunk in range(chunks):
        deviation = centred(x, row, chunk, mean, TILE)
        squares += deviation * deviation
    rstd = ct.rsqrt(ct.sum(squares) / x.shape[1] + eps)

    ct.store(means, row, mean)
    ct.store(rstds, row, rstd)
    for chunk in range(chunks):
        y = centred(x, row, chunk, mean, TILE) * rstd * load_f32(gain, (chunk,), (TILE,))
        ct.store(out, (row, chunk), (y + load_f32(bias, (chunk,), (TILE,))).astype(out.dtype))


def accumulate(sums: ct.Array, row: int, term: ct.Tile) -> None:
    ct.store(sums, (row, 0), load_f32(sums, (row, 0), term.shape) + term)


@export(
    dy=f16(2),
    x=f16(2),
    gain=f16(1),
    means=f32(1),
    rstds=f32(1),
    dx=f16(2),
    dgains=f32(2),
    dbiases=f32(2),
    locks=i32(1),
    WIDTH=256,
)
def layernorm_backward(
    dy: ct.Array,
    x: ct.Array,
    gain: ct.Array,
    means: ct.Array,
    rstds: ct.Array,
    dx: ct.Array,
    dgains: ct.Array,
    dbiases: ct.Array,
    locks: ct.Array,
    WIDTH: Size,
) -> None:
    """A row fits one tile. Row r adds to row r % groups of `dgains` and `dbiases`, under a lock."""
    row = ct.bid(0)
    rstd = ct.load(rstds, row, ())
    normal = centred(x, row, 0, ct.load(means, row, ()), WIDTH) * rstd
    upstream = load_f32(dy, (row, 0), (1, WIDTH))
    scaled = upstream * load_f32(gain, (0,), (WIDTH,))
    correction = (normal * ct.sum(normal * scaled) + ct.sum(scaled)) / x.shape[1]
    ct.store(dx, (row, 0), ((scaled - correction) * rstd).astype(dx.dtype))

    group = row % locks.shape[0]
    lock(locks, group)
    accumulate(dgains, group, upstream * normal)
    accumulate(dbiases, group, upstream)
    unlock(locks, group)


@export(partials=f32(2), out=f16(1), ROWS=8, COLUMNS=64)
def layernorm_backward_sum(partials: ct.Array, out: ct.Array, ROWS: Size, COLUMNS: Size) -> None:
    """Adds up the groups of `dgains` or `dbiases`."""
    total = ct.zeros((ROWS, COLUMNS), ct.float32)
    for chunk in range(ct.cdiv(partials.shape[0], ROWS)):
        total += load_f32(partials, (chunk, ct.bid(0)), (ROWS, COLUMNS))
    ct.store(out, ct.bid(0), ct.sum(total, 0).astype(out.dtype))
