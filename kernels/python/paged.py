"""Writers of a paged KV cache, whose axes are (page, place in the page, head, channel).

A token's slot is page * page size + place. A negative slot marks a padding token.
"""

import cuda.tile as ct
from exporter import FLOAT, export, f8, f16, i32
from tiles import ZERO, Size, load_f32, positions

F8_MAX = 448.0


@export(k=f16(3), v=f16(3), slots=i32(1), k_cache=f16(4), v_cache=f16(4), D=32)
def kv_paged_scatter(k: ct.Array, v: ct.Array, slots: ct.Array, k_cache: ct.Array, v_cache: ct.Array, D: Size) -> None:
    token, head = ct.bid(0), ct.bid(1)
    slot = ct.load(slots, token, ())
    if slot >= 0:
        index = (slot // k_cache.shape[1], slot % k_cache.shape[1], head, 0)
        ct.store(k_cache, index, ct.load(k, (token, head, 0), (1, 1, D)).reshape((1, 1, 1, D)))
        ct.store(v_cache, index, ct.load(v, (token, head, 0), (1, 1, D)).reshape((1, 1, 1, D)))


def head_norm(x: ct.Tile, gain: ct.Array, eps: float) -> ct.Tile:
    width = x.shape[1]
    rms = ct.rsqrt(ct.sum(x * x, 1, keepdims=True) / width + eps)
    return x * rms * load_f32(gain, (0,), (width,))


def to_f8(x: ct.Tile, scale: float) -> ct.Tile:
    return ct.minimum(ct.maximum(x / scale, -F8_MAX), F8_MAX).astype(ct.float8_e4m3fn)


def scatter_rows(cache: ct.Array, slots: ct.Tile, head: int, rows: ct.Tile) -> None:
    slot = slots[:, None]
    channel = positions(0, rows.shape[1])[None, :]
    index = (slot // cache.shape[1], slot % cache.shape[1], head, channel)
    ct.scatter(cache, index, rows, mask=slot >= 0)


@export(
    x=f16(2),
    weights=f16(2),
    q_gain=f16(1),
    k_gain=f16(1),
    slots=i32(1),
    q=f8(3),
    k_cache=f8(4),
    v_cache=f8(4),
    scale=FLOAT,
    eps=FLOAT,
    TOKENS=16,
    STEP=32,
    D=32,
)
def fused_qkv(
    x: ct.Array,
    weights: ct.Array,
    q_gain: ct.Array,
    k_gain: ct.Array,
    slots: ct.Array,
    q: ct.Array,
    k_cache: ct.Array,
    v_cache: ct.Array,
    scale: float,
    eps: float,
    TOKENS: Size,
    STEP: Size,
    D: Size,
) -> None:
    """Projects x, normalises each head of Q and K, converts to FP8 and fills the cache.

    The columns of `weights`, like grid axis 1, hold the heads of Q, then of K, then of V.
    """
    tile, head = ct.bid(0), ct.bid(1)
    projected = ct.zeros((TOKENS, D), ct.float32)
    for step in range(ct.cdiv(x.shape[1], STEP)):
        left = ct.load(x, (tile, step), (TOKENS, STEP), padding_mode=ZERO)
        right = ct.load(weights, (step, head), (STEP, D), padding_mode=ZERO)
        projected = ct.mma(left, right, projected)

    first_k, first_v = q.shape[1], q.shape[1] + k_cache.shape[2]
    slot = ct.gather(slots, positions(tile, TOKENS), padding_value=-1)
    if head < first_k:
        rows = to_f8(head_norm(projected, q_gain, eps), scale)
        ct.store(q, (tile, head, 0), rows.reshape((TOKENS, 1, D)))
    elif head < first_v:
        scatter_rows(k_cache, slot, head - first_k, to_f8(head_norm(projected, k_gain, eps), scale))
    else:
        scatter_rows(v_cache, slot, head - first_v, to_f8(projected, scale))
