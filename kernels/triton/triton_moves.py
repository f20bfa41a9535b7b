"""Triton kernels that move or update elements."""

import triton.language as tl
from triton_exporter import F16, F32, FLOAT, I32, export


@export(x=F32, y=F32, alpha=FLOAT, BLOCK=256)
def triton_axpy(x: tl.tensor, y: tl.tensor, count: tl.tensor, alpha: tl.tensor, BLOCK: tl.constexpr) -> None:
    """In place: each lane stores what follows from its own load."""
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = at < count
    tl.store(y + at, tl.load(y + at, mask=live) + alpha * tl.load(x + at, mask=live), mask=live)


@export(x=F16, cos=F32, sin=F32, HEADS=8, HALF=32)
def triton_rope(
    x: tl.tensor, cos: tl.tensor, sin: tl.tensor, heads: tl.tensor, HEADS: tl.constexpr, HALF: tl.constexpr
) -> None:
    """Rotates the two halves of each of a token's heads, in place."""
    token = tl.program_id(0).to(tl.int64)
    head, dims = tl.arange(0, HEADS)[:, None], tl.arange(0, HALF)[None, :]
    first = x + (token * heads + head) * 2 * HALF + dims
    c, s = tl.load(cos + token * HALF + dims), tl.load(sin + token * HALF + dims)
    low, high = tl.load(first, mask=head < heads), tl.load(first + HALF, mask=head < heads)
    tl.store(first, low * c - high * s, mask=head < heads)
    tl.store(first + HALF, high * c + low * s, mask=head < heads)


@export(new=F16, slots=I32, cache=F16, BLOCK=128)
def triton_kv_scatter(
    new: tl.tensor, slots: tl.tensor, cache: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr
) -> None:
    """A padding token has the slot -1."""
    token = tl.program_id(0).to(tl.int64)
    slot = tl.load(slots + token).to(tl.int64)
    if slot < 0:
        return
    cols = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    tl.store(cache + slot * width + cols, tl.load(new + token * width + cols, mask=cols < width), mask=cols < width)


@export(x=F32, out=F32, TILE=32)
def triton_transpose(x: tl.tensor, out: tl.tensor, m: tl.tensor, n: tl.tensor, TILE: tl.constexpr) -> None:
    """Through tensor descriptors, which drop what lies past an edge."""
    source = tl.make_tensor_descriptor(x, [m, n], [n, 1], [TILE, TILE])
    target = tl.make_tensor_descriptor(out, [n, m], [m, 1], [TILE, TILE])
    row, col = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    target.store([col, row], tl.trans(source.load([row, col])))
