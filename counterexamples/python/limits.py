"""Kernels that are right as Tile IR, and that the hardware refuses."""

import cuda.tile as ct
from exporter import export, f16, i32


@export(table=f16(2), ids=i32(1), out=f16(2))
def embedding_lookup_tokens_on_axis_1(table: ct.Array, ids: ct.Array, out: ct.Array) -> None:
    """One block per token, on an axis that may have 65,535."""
    chunk, token = ct.bid(0), ct.bid(1)
    row = ct.load(table, (ct.load(ids, token, ()), chunk), (1, 64))
    ct.store(out, (token, chunk), row)
