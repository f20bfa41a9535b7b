"""The gradient of an embedding table."""

import cuda.tile as ct
from exporter import export, f16, f32, i32
from tiles import Size, load_f32


@export(ids=i32(1), dy=f16(2), dtable=f32(2), TILE=64)
def embedding_backward(ids: ct.Array, dy: ct.Array, dtable: ct.Array, TILE: Size) -> None:
    """dtable[ids[t]] += dy[t]. Tokens repeat, so the additions are atomic."""
    token, chunk = ct.bid(0), ct.bid(1)
    gradient = load_f32(dy, (token, chunk), (1, TILE))
    dtable.tiled_view((1, TILE)).atomic_store_add((ct.load(ids, token, ()), chunk), gradient)
