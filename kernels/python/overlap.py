"""Kernels that are meant to run while another does. The `.pair` files say with which."""

import cuda.tile as ct
from exporter import FLOAT, INT, export, f16, f32
from tiles import ZERO, Size, load_f32, positions

BM, BN, BK = 16, 32, 64


@export(x=f16(2), gain=f16(1), hidden=f16(2), eps=FLOAT, TILE=128)
def decode_norm(x: ct.Array, gain: ct.Array, hidden: ct.Array, eps: float, TILE: Size) -> None:
    """RMSNorm, which lets the next launch start at once."""
    ct.grid_dependency_control_launch_dependents()
    row, chunks = ct.bid(0), ct.cdiv(x.shape[1], TILE)
    squares = ct.zeros((1, TILE), ct.float32)
    for chunk in range(chunks):
        values = load_f32(x, (row, chunk), (1, TILE))
        squares += values * values
    scale = ct.rsqrt(ct.sum(squares) / x.shape[1] + eps)
    for chunk in range(chunks):
        y = load_f32(x, (row, chunk), (1, TILE)) * scale * load_f32(gain, (chunk,), (TILE,))
        ct.store(hidden, (row, chunk), y.astype(hidden.dtype))


def activations(hidden: ct.Array, step: int) -> ct.Tile:
    return ct.load(hidden, (ct.bid(0), step), (BM, BK), padding_mode=ZERO)


def weights_of(weights: ct.Array, step: int) -> ct.Tile:
    return ct.load(weights, (step, ct.bid(1)), (BK, BN), padding_mode=ZERO)


def finish_product(hidden: ct.Array, weights: ct.Array, left: ct.Tile, right: ct.Tile) -> ct.Tile:
    """This block's tile of hidden @ weights, given the operands of the first step."""
    total = ct.mma(left, right, ct.zeros((BM, BN), ct.float32))
    for step in range(1, ct.cdiv(hidden.shape[1], BK)):
        total = ct.mma(activations(hidden, step), weights_of(weights, step), total)
    return total


@export(hidden=f16(2), weights=f16(2), out=f16(2))
def decode_projection(hidden: ct.Array, weights: ct.Array, out: ct.Array) -> None:
    """A dependent launch, which fetches its first weights while the norm still runs."""
    right = weights_of(weights, 0)
    ct.grid_dependency_control_wait()
    total = finish_product(hidden, weights, activations(hidden, 0), right)
    ct.store(out, (ct.bid(0), ct.bid(1)), total.astype(out.dtype))


def store_columns(logits: ct.Array, start: int, end: int, tile: ct.Tile) -> None:
    rows, columns = positions(ct.bid(0), BM)[:, None], start + positions(ct.bid(1), BN)[None, :]
    ct.scatter(logits, (rows, columns), tile, mask=columns < end)


@export(hidden=f16(2), weights=f16(2), logits=f32(2), start=INT)
def logits_shard(hidden: ct.Array, weights: ct.Array, logits: ct.Array, start: int) -> None:
    """The logits of one shard of the vocabulary. Each shard has a stream of its own."""
    total = finish_product(hidden, weights, activations(hidden, 0), weights_of(weights, 0))
    store_columns(logits, start, start + weights.shape[1], total)
