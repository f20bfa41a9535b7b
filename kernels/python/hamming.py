"""A kernel that calls into a tile library, the one in kernels/library/."""

import cuda.tile as ct
from cuda import tile_preview
from exporter import export, i32
from tiles import Size

LIBRARY = tile_preview.Tilelib("kernels/hamming_distance.tilelib", "1")


@export(left=i32(1), right=i32(1), out=i32(1), TILE=32)
def hamming_distance(left: ct.Array, right: ct.Array, out: ct.Array, TILE: Size) -> None:
    """out[i] is the number of bits in which left[i] and right[i] differ."""
    tile = ct.bid(0)
    zero = ct.PaddingMode.ZERO
    differences = ct.load(left, tile, TILE, padding_mode=zero) ^ ct.load(right, tile, TILE, padding_mode=zero)
    (counts,) = tile_preview.foreign_call(
        tilelibs=(LIBRARY,),
        symbol_name="count_bits",
        constant_params=(),
        inputs=(differences, ct.zeros((TILE,), ct.int32)),
        output_types=((ct.int32, (TILE,)),),
    )
    ct.store(out, tile, counts)
