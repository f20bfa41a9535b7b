"""Kernels with no race that leave their arrays, or break what they promise the assembler."""

import cuda.tile as ct
from exporter import export, f32, i32


@export(x=f32(1), out=f32(1))
def relu_missing_tail_mask(x: ct.Array, out: ct.Array) -> None:
    """Right only where the length is a multiple of the tile."""
    index = ct.bid(0) * 64 + ct.arange(64, dtype=ct.int32)
    values = ct.gather(x, index, padding_value=0.0)
    ct.scatter(out, index, ct.maximum(values, 0.0), check_bounds=False)


@export(x=f32(1), out=f32(1))
def resample_overflow(x: ct.Array, out: ct.Array) -> None:
    """The product of a position and a length outgrows 32 bits long before either does."""
    position = ct.bid(0) * 64 + ct.arange(64, dtype=ct.int32)
    source = ct.minimum(position, out.shape[0] - 1) * x.shape[0] // out.shape[0]
    ct.scatter(out, position, ct.gather(x, source, check_bounds=False))


@export(table=f32(2), ids=i32(1), out=f32(2))
def embedding_lookup_padding_id(table: ct.Array, ids: ct.Array, out: ct.Array) -> None:
    """Counts on row -1 being padding, but the assembler does not mask a negative view index."""
    token = ct.bid(0)
    row = ct.load(table, (ct.load(ids, token, ()), 0), (1, 64), padding_mode=ct.PaddingMode.ZERO)
    ct.store(out, (token, 0), row)
