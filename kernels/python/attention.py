"""Causal attention for prefill. Arrays are (head, position, channel) unless said otherwise."""

import cuda.tile as ct
from exporter import FLOAT, export, f16, f32, i32
from tiles import LOWEST, ZERO, load_f32, positions

BQ, BK, D = 32, 32, 32


def attend(
    q: ct.Array, k: ct.Array, v: ct.Array, head: int, tile: int, first: int, last: int, scale: float
) -> tuple[ct.Tile, ct.Tile]:
    """One tile of queries against key tiles first..last: the output, and log sum exp(score).

    The queries are the last positions of the keys' sequence. A query that sees none of these keys
    gets zeros, and a logarithm near LOWEST.
    """
    query = ct.load(q, (head, tile, 0), (1, BQ, D), padding_mode=ZERO)
    newest = (positions(tile, BQ) + k.shape[1] - q.shape[1]).reshape((1, BQ, 1))
    peak = ct.full((1, BQ, 1), LOWEST, ct.float32)
    mass = ct.zeros((1, BQ, 1), ct.float32)
    total = ct.zeros((1, BQ, D), ct.float32)
    for chunk in range(first, last):
        key = ct.load(k, (head, 0, chunk), (1, D, BK), order=(0, 2, 1), padding_mode=ZERO)
        value = ct.load(v, (head, chunk, 0), (1, BK, D), padding_mode=ZERO)
        seen = positions(chunk, BK).reshape((1, 1, BK)) <= newest
        score = ct.where(seen, ct.mma(query, key, ct.zeros((1, BQ, BK), ct.float32)) * scale, LOWEST)
        higher = ct.maximum(peak, ct.max(score, 2, keepdims=True))
        weight = ct.where(seen, ct.exp(score - higher), 0.0)
        fade = ct.exp(peak - higher)
        mass = mass * fade + ct.sum(weight, 2, keepdims=True)
        total = ct.mma(weight.astype(v.dtype), value, total * fade)
        peak = higher
    mass = ct.maximum(mass, 1.0)
    return total / mass, peak + ct.log(mass)


def visible_chunks(q: ct.Array, k: ct.Array, tile: int) -> int:
    """How many tiles of keys a tile of queries can see."""
    keys = min((tile + 1) * BQ, q.shape[1]) + k.shape[1] - q.shape[1]
    chunks: int = ct.cdiv(keys, BK)
    return chunks


def prefill(q: ct.Array, k: ct.Array, v: ct.Array, out: ct.Array, head: int, tile: int, scale: float) -> None:
    result, _ = attend(q, k, v, head, tile, 0, visible_chunks(q, k, tile), scale)
    ct.store(out, (head, tile, 0), result.astype(out.dtype))


@export(q=f16(3), k=f16(3), v=f16(3), out=f16(3), scale=FLOAT)
def attention_prefill(q: ct.Array, k: ct.Array, v: ct.Array, out: ct.Array, scale: float) -> None:
    prefill(q, k, v, out, ct.bid(1), ct.bid(0), scale)


@export(q=f16(3), k=f16(3), v=f16(3), out=f16(3), scale=FLOAT)
def attention_swizzled(q: ct.Array, k: ct.Array, v: ct.Array, out: ct.Array, scale: float) -> None:
    """A flat grid takes four heads at a time, to keep them in L2, and the longest tiles first."""
    tiles = ct.cdiv(q.shape[1], BQ)
    block = ct.num_blocks(0) - 1 - ct.bid(0)
    first_head = block // (4 * tiles) * 4
    heads = min(q.shape[0] - first_head, 4)
    place = block % (4 * tiles)
    prefill(q, k, v, out, first_head + place % heads, place // heads, scale)


@export(q=f16(3), k=f16(3), v=f16(3), starts=i32(1), out=f16(3), scale=FLOAT)
def attention_varlen(q: ct.Array, k: ct.Array, v: ct.Array, starts: ct.Array, out: ct.Array, scale: float) -> None:
    """Sequences packed end to end: sequence s has positions starts[s]..starts[s + 1]."""
    tile, head, sequence = ct.bid(0), ct.bid(1), ct.bid(2)
    begin, end = ct.load(starts, sequence, ()), ct.load(starts, sequence + 1, ())
    if tile < ct.cdiv(end - begin, BQ):
        prefill(
            q.slice(1, begin, end),
            k.slice(1, begin, end),
            v.slice(1, begin, end),
            out.slice(1, begin, end),
            head,
            tile,
            scale,
        )


@export(q=f16(3), k=f16(3), v=f16(3), partials=f32(4), logsums=f32(3), scale=FLOAT)
def attention_splitk(
    q: ct.Array, k: ct.Array, v: ct.Array, partials: ct.Array, logsums: ct.Array, scale: float
) -> None:
    """Grid axis 2 divides the keys. `partials` and `logsums` have the split as their first axis."""
    tile, head, split = ct.bid(0), ct.bid(1), ct.bid(2)
    share = ct.cdiv(ct.cdiv(k.shape[1], BK), ct.num_blocks(2))
    last = min((split + 1) * share, visible_chunks(q, k, tile))
    result, logsum = attend(q, k, v, head, tile, split * share, last, scale)
    ct.store(partials, (split, head, tile, 0), result.reshape((1, 1, BQ, D)))
    ct.store(logsums, (split, head, tile), logsum.reshape((1, 1, BQ)))


@export(partials=f32(4), logsums=f32(3), out=f16(3))
def attention_splitk_merge(partials: ct.Array, logsums: ct.Array, out: ct.Array) -> None:
    """The mean of the splits' outputs, weighted by exp(logsums)."""
    tile, head = ct.bid(0), ct.bid(1)
    peak = ct.full((1, BQ, 1), LOWEST, ct.float32)
    mass = ct.zeros((1, BQ, 1), ct.float32)
    total = ct.zeros((1, BQ, D), ct.float32)
    for split in range(partials.shape[0]):
        logsum = load_f32(logsums, (split, head, tile), (1, 1, BQ)).reshape((1, BQ, 1))
        part = load_f32(partials, (split, head, tile, 0), (1, 1, BQ, D)).reshape((1, BQ, D))
        higher = ct.maximum(peak, logsum)
        fade, weight = ct.exp(peak - higher), ct.exp(logsum - higher)
        total, mass, peak = total * fade + part * weight, mass * fade + weight, higher
    ct.store(out, (head, tile, 0), (total / mass).astype(out.dtype))
