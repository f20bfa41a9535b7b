"""Kernels that are right alone, and race with the launch that they run beside."""

import cuda.tile as ct
from exporter import INT, export, f16, f32
from overlap import activations, finish_product, store_columns, weights_of


@export(hidden=f16(2), weights=f16(2), out=f16(2))
def decode_projection_early_load(hidden: ct.Array, weights: ct.Array, out: ct.Array) -> None:
    """Fetches both operands of the first step early, though the norm still writes one of them."""
    left, right = activations(hidden, 0), weights_of(weights, 0)
    ct.grid_dependency_control_wait()
    total = finish_product(hidden, weights, left, right)
    ct.store(out, (ct.bid(0), ct.bid(1)), total.astype(out.dtype))


@export(hidden=f16(2), weights=f16(2), logits=f32(2), start=INT)
def logits_shard_whole_tiles(hidden: ct.Array, weights: ct.Array, logits: ct.Array, start: int) -> None:
    """The last tile's padding lands in the next shard. On one stream, that shard's launch overwrites it."""
    total = finish_product(hidden, weights, activations(hidden, 0), weights_of(weights, 0))
    store_columns(logits, start, logits.shape[1], total)
