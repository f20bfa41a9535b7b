"""Faulty twins of kernels in kernels/python. Each differs from its twin in one thing."""

import cuda.tile as ct
from attention import BK, BQ, D, attend, visible_chunks
from exporter import FLOAT, export, f8, f16, f32, i32, u8
from gemm import BM, BN, split_product, whole_product
from moe import store_nvfp4
from paged import to_f8
from tiles import ZERO, Size, load_f32, lock, positions, publish, unlock, wait_for


@export(x=f32(1), y=f32(1), alpha=FLOAT, TILE=128)
def axpy_fixed_step(x: ct.Array, y: ct.Array, alpha: float, TILE: Size) -> None:
    """The loop steps by the 4 blocks that it was tested with, not by the size of the grid."""
    for tile in range(ct.bid(0), ct.cdiv(y.shape[0], TILE), 4):
        ct.store(y, tile, ct.load(y, tile, TILE) + alpha * ct.load(x, tile, TILE))


@export(dy=f16(2), dbiases=f32(2), locks=i32(1), WIDTH=256)
def layernorm_backward_early_unlock(dy: ct.Array, dbiases: ct.Array, locks: ct.Array, WIDTH: Size) -> None:
    """The bias gradient alone. The lock is given up before the sum is written back."""
    row = ct.bid(0)
    group = row % locks.shape[0]
    lock(locks, group)
    total = load_f32(dbiases, (group, 0), (1, WIDTH)) + load_f32(dy, (row, 0), (1, WIDTH))
    unlock(locks, group)
    ct.store(dbiases, (group, 0), total)


@export(k=f16(3), slots=i32(1), k_cache=f16(4))
def kv_paged_scatter_duplicate_slot(k: ct.Array, slots: ct.Array, k_cache: ct.Array) -> None:
    """Padding tokens are clamped to slot 0 instead of skipped."""
    token, head = ct.bid(0), ct.bid(1)
    slot = max(ct.load(slots, token, ()), 0)
    index = (slot // k_cache.shape[1], slot % k_cache.shape[1], head, 0)
    ct.store(k_cache, index, ct.load(k, (token, head, 0), (1, 1, D)).reshape((1, 1, 1, D)))


@export(q=f16(3), k=f16(3), v=f16(3), partials=f32(4), logsums=f32(3), scale=FLOAT)
def attention_splitk_ignored_axis(
    q: ct.Array, k: ct.Array, v: ct.Array, partials: ct.Array, logsums: ct.Array, scale: float
) -> None:
    """The store of the logarithms ignores the split."""
    tile, head, split = ct.bid(0), ct.bid(1), ct.bid(2)
    share = ct.cdiv(ct.cdiv(k.shape[1], BK), ct.num_blocks(2))
    last = min((split + 1) * share, visible_chunks(q, k, tile))
    result, logsum = attend(q, k, v, head, tile, split * share, last, scale)
    ct.store(partials, (split, head, tile, 0), result.reshape((1, 1, BQ, D)))
    ct.store(logsums, (0, head, tile), logsum.reshape((1, 1, BQ)))


@export(v=f16(2), slots=i32(1), v_cache=f8(2), scale=FLOAT, TOKENS=16)
def fused_qkv_missing_tail_mask(v: ct.Array, slots: ct.Array, v_cache: ct.Array, scale: float, TOKENS: Size) -> None:
    """The epilogue for one head of V. Lanes past the last token read slot 0 and are not masked."""
    slot = ct.load(slots, ct.bid(0), TOKENS, padding_mode=ZERO)[:, None]
    rows = to_f8(load_f32(v, (ct.bid(0), 0), (TOKENS, D)), scale)
    ct.scatter(v_cache, (slot, positions(0, D)[None, :]), rows, mask=slot >= 0)


@export(x=f16(2), experts=i32(2), codes=u8(2), scales=f8(2), WIDTH=64)
def moe_quantize_by_expert(x: ct.Array, experts: ct.Array, codes: ct.Array, scales: ct.Array, WIDTH: Size) -> None:
    """It is handed the picks' experts, which repeat, in place of their rows, which do not."""
    token, chunk, pick = ct.bid(0), ct.bid(1), ct.bid(2)
    row = ct.load(experts, (token, pick), ())
    store_nvfp4(codes, scales, (row, chunk), load_f32(x, (token, chunk), (1, WIDTH)))


@export(a=f16(2), b=f16(2), c=f16(2), GROUP=4)
def gemm_swizzled_short_group(a: ct.Array, b: ct.Array, c: ct.Array, GROUP: Size) -> None:
    """The row allows for a last group of fewer than GROUP rows, but the column does not."""
    rows, columns = ct.cdiv(c.shape[0], BM), ct.cdiv(c.shape[1], BN)
    first_row = ct.bid(0) // (GROUP * columns) * GROUP
    height = min(rows - first_row, GROUP)
    place = ct.bid(0) % (GROUP * columns)
    row, column = first_row + place % height, place // GROUP
    ct.store(c, (row, column), whole_product(a, b, row, column).astype(c.dtype))


@export(a=f16(2), b=f16(2), c=f32(2), turns=i32(1))
def gemm_splitk_early_signal(a: ct.Array, b: ct.Array, c: ct.Array, turns: ct.Array) -> None:
    """The next split is let in before this one has stored its sum."""
    row, column, split = ct.bid(0), ct.bid(1), ct.bid(2)
    tile = row * ct.num_blocks(1) + column
    total = split_product(a, b, row, column)
    wait_for(turns, tile, split)
    if split > 0:
        total += ct.load(c, (row, column), (BM, BN), padding_mode=ZERO)
    publish(turns, tile, split + 1)
    ct.store(c, (row, column), total)
