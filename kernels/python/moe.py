"""A mixture-of-experts layer in NVFP4, as six launches in the order of this file.

Each token picks TOP experts, and each (token, pick) gets one row of the grouped matrices. Expert e
owns rows offsets[e]..offsets[e + 1]. An NVFP4 matrix is two arrays: codes, two f4 values to a byte,
and one f8 scale for every 16 values of a row. Weights are (expert, output, input).
"""

import cuda.tile as ct
from exporter import export, f8, f16, f32, i32, u8
from tiles import ZERO, Size, load_f32, positions

TOP = 2
BM, BN, BK = 32, 64, 64
SCALED = 16
F4_MAX, F8_MAX, F8_SMALLEST = 6.0, 448.0, 2.0**-9


@export(logits=f32(2), experts=i32(2), gates=f32(2), EXPERTS=16)
def moe_route_pairwise(logits: ct.Array, experts: ct.Array, gates: ct.Array, EXPERTS: Size) -> None:
    """Ranks a token's experts by comparing every pair, the lower number winning a tie.

    The gates are the softmax of the TOP highest logits.
    """
    token = ct.bid(0)
    score = ct.load(logits, (token, 0), (1, EXPERTS), padding_mode=ct.PaddingMode.NEG_INF)
    expert = positions(0, EXPERTS)[None, :]
    rival_score, rival = score.transpose(), expert.transpose()
    beaten = (rival_score > score) | ((rival_score == score) & (rival < expert))
    picked = ct.sum(beaten.astype(ct.int32), 0, keepdims=True) == positions(0, TOP)[:, None]
    weight = ct.sum(ct.where(picked, ct.exp(score - ct.max(score)), 0.0), 1)
    ct.store(experts, (token, 0), ct.sum(ct.where(picked, expert, 0), 1)[None, :])
    ct.store(gates, (token, 0), (weight / ct.sum(weight))[None, :])


@export(experts=i32(2), rows=i32(2), offsets=i32(1), TOKENS=16)
def moe_route_histogram(experts: ct.Array, rows: ct.Array, offsets: ct.Array, TOKENS: Size) -> None:
    """A stable counting sort: block e counts the picks of lower experts, then numbers its own."""
    me, nobody = ct.bid(0), ct.num_blocks(0)
    chunks = ct.cdiv(experts.shape[0], TOKENS)
    pick = positions(0, TOP)[None, :]

    row = 0
    for chunk in range(chunks):
        index = (positions(chunk, TOKENS)[:, None], pick)
        row += ct.sum((ct.gather(experts, index, padding_value=nobody) < me).astype(ct.int32))
    ct.store(offsets, me, row)

    for chunk in range(chunks):
        index = (positions(chunk, TOKENS)[:, None], pick)
        mine = ct.gather(experts, index, padding_value=nobody) == me
        count = ct.cumsum(mine.astype(ct.int32).reshape((TOKENS * TOP,)))
        ct.scatter(rows, index, row + count.reshape((TOKENS, TOP)) - 1, mask=mine)
        row += ct.max(count)
    if me == nobody - 1:
        ct.store(offsets, nobody, row)


def store_nvfp4(codes: ct.Array, scales: ct.Array, index: tuple[int, ...], x: ct.Tile) -> None:
    groups = x.reshape((-1, SCALED))
    wanted = ct.max(ct.abs(groups), 1, keepdims=True) / F4_MAX
    scale = ct.minimum(ct.maximum(wanted, F8_SMALLEST), F8_MAX).astype(ct.float8_e4m3fn)
    values = ct.minimum(ct.maximum(groups / scale.astype(ct.float32), -F4_MAX), F4_MAX)
    packed = ct.pack_to_bytes(values.astype(ct.float4_e2m1fn))
    ct.store(codes, index, packed.reshape((*x.shape[:-1], -1)))
    ct.store(scales, index, scale.reshape((*x.shape[:-1], -1)))


def load_nvfp4(
    codes: ct.Array, scales: ct.Array, index: tuple[int, ...], rows: tuple[int, ...]
) -> tuple[ct.Tile, ct.Tile]:
    """BK values from each row of a tile whose leading sizes are `rows`, and their scales."""
    packed = ct.load(codes, index, (*rows, BK // 2), padding_mode=ZERO)
    values = ct.unpack_from_bytes(packed.reshape((-1,)), ct.float4_e2m1fn)
    scale = ct.load(scales, index, (*rows, BK // SCALED), padding_mode=ZERO)
    return values.reshape((-1, BK)), scale.reshape((-1, BK // SCALED))


@export(x=f16(2), rows=i32(2), codes=u8(2), scales=f8(2))
def moe_quantize(x: ct.Array, rows: ct.Array, codes: ct.Array, scales: ct.Array) -> None:
    """Copies each token, as NVFP4, to the row of each of its picks."""
    token, chunk, pick = ct.bid(0), ct.bid(1), ct.bid(2)
    row = ct.load(rows, (token, pick), ())
    store_nvfp4(codes, scales, (row, chunk), load_f32(x, (token, chunk), (1, BK)))


def own_rows(matrix: ct.Array, offsets: ct.Array) -> ct.Array:
    """The rows of this block's expert, which is grid axis 0."""
    return matrix.slice(0, ct.load(offsets, ct.bid(0), ()), ct.load(offsets, ct.bid(0) + 1, ()))


def expert_product(
    codes: ct.Array, scales: ct.Array, w_codes: ct.Array, w_scales: ct.Array, row: int, column: int
) -> ct.Tile:
    total = ct.zeros((BM, BN), ct.float32)
    for step in range(ct.cdiv(codes.shape[1], BK // 2)):
        x, x_scale = load_nvfp4(codes, scales, (row, step), (BM,))
        w, w_scale = load_nvfp4(w_codes, w_scales, (ct.bid(0), column, step), (1, BN))
        total = ct.mma_scaled(x, x_scale, w.transpose(), w_scale.transpose(), total)
    return total


@export(
    codes=u8(2),
    scales=f8(2),
    w_codes=u8(3),
    w_scales=f8(3),
    offsets=i32(1),
    out_codes=u8(2),
    out_scales=f8(2),
)
def moe_fc1(
    codes: ct.Array,
    scales: ct.Array,
    w_codes: ct.Array,
    w_scales: ct.Array,
    offsets: ct.Array,
    out_codes: ct.Array,
    out_scales: ct.Array,
) -> None:
    """silu(gate) * up, as NVFP4. An expert's outputs alternate between gate and up."""
    column = ct.bid(1)
    codes, scales = own_rows(codes, offsets), own_rows(scales, offsets)
    out_codes, out_scales = own_rows(out_codes, offsets), own_rows(out_scales, offsets)
    for row in range(ct.cdiv(codes.shape[0], BM)):
        pairs = expert_product(codes, scales, w_codes, w_scales, row, column).reshape((BM, -1, 2))
        gate = ct.extract(pairs, (0, 0, 0), (BM, BN // 2, 1))
        up = ct.extract(pairs, (0, 0, 1), (BM, BN // 2, 1))
        hidden = gate / (1 + ct.exp(-gate)) * up
        store_nvfp4(out_codes, out_scales, (row, column), hidden.reshape((BM, BN // 2)))


@export(codes=u8(2), scales=f8(2), w_codes=u8(3), w_scales=f8(3), offsets=i32(1), out=f32(2))
def moe_fc2(
    codes: ct.Array,
    scales: ct.Array,
    w_codes: ct.Array,
    w_scales: ct.Array,
    offsets: ct.Array,
    out: ct.Array,
) -> None:
    column = ct.bid(1)
    codes, scales, out = own_rows(codes, offsets), own_rows(scales, offsets), own_rows(out, offsets)
    for row in range(ct.cdiv(codes.shape[0], BM)):
        ct.store(out, (row, column), expert_product(codes, scales, w_codes, w_scales, row, column))


@export(y=f32(2), rows=i32(2), gates=f32(2), out=f32(2))
def moe_finalize(y: ct.Array, rows: ct.Array, gates: ct.Array, out: ct.Array) -> None:
    """Each token's sum of its experts' outputs, weighted by the gates."""
    token, chunk = ct.bid(0), ct.bid(1)
    total = ct.zeros((1, BN), ct.float32)
    for pick in range(TOP):
        row = ct.load(rows, (token, pick), ())
        total += ct.load(gates, (token, pick), ()) * load_f32(y, (row, chunk), (1, BN))
    ct.store(out, (token, chunk), total)


@export(weights=f16(3), codes=u8(3), scales=f8(3))
def moe_quantize_weights(weights: ct.Array, codes: ct.Array, scales: ct.Array) -> None:
    """Not part of the layer: it runs once, when the model is loaded."""
    index = (ct.bid(0), ct.bid(1), ct.bid(2))
    store_nvfp4(codes, scales, index, load_f32(weights, index, (1, BM, BK)))
