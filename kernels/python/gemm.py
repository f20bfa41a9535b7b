"""Matrix products c = a @ b, with f16 operands and f32 sums."""

import cuda.tile as ct
from exporter import export, f16, f32, i32, list_of
from tiles import ZERO, Size, load_f32, publish, wait_for

BM, BN, BK = 32, 32, 16


def product(a: ct.Array, b: ct.Array, row: int, column: int, first: int, last: int) -> ct.Tile:
    """Steps first..last of the sum for one output tile."""
    total = ct.zeros((BM, BN), ct.float32)
    for step in range(first, last):
        left = ct.load(a, (row, step), (BM, BK), padding_mode=ZERO)
        right = ct.load(b, (step, column), (BK, BN), padding_mode=ZERO)
        total = ct.mma(left, right, total)
    return total


def whole_product(a: ct.Array, b: ct.Array, row: int, column: int) -> ct.Tile:
    return product(a, b, row, column, 0, ct.cdiv(a.shape[1], BK))


def split_product(a: ct.Array, b: ct.Array, row: int, column: int) -> ct.Tile:
    """This block's share of the sum, where grid axis 2 divides it."""
    steps = ct.cdiv(a.shape[1], BK)
    share = ct.cdiv(steps, ct.num_blocks(2))
    first = ct.bid(2) * share
    return product(a, b, row, column, first, min(first + share, steps))


@export(a=f16(2), b=f16(2), c=f16(2), GROUP=4)
def gemm_swizzled(a: ct.Array, b: ct.Array, c: ct.Array, GROUP: Size) -> None:
    """Neighbouring blocks walk down GROUP rows of tiles first, so they share operands in L2."""
    rows, columns = ct.cdiv(c.shape[0], BM), ct.cdiv(c.shape[1], BN)
    first_row = ct.bid(0) // (GROUP * columns) * GROUP
    height = min(rows - first_row, GROUP)
    place = ct.bid(0) % (GROUP * columns)
    row, column = first_row + place % height, place // height
    ct.store(c, (row, column), whole_product(a, b, row, column).astype(c.dtype))


@export(a=f16(3), b=f16(3), c=f16(3))
def gemm_batched(a: ct.Array, b: ct.Array, c: ct.Array) -> None:
    row, column, batch = ct.bid(0), ct.bid(1), ct.bid(2)
    total = ct.zeros((1, BM, BN), ct.float32)
    for step in range(ct.cdiv(a.shape[2], BK)):
        left = ct.load(a, (batch, row, step), (1, BM, BK), padding_mode=ZERO)
        right = ct.load(b, (batch, step, column), (1, BK, BN), padding_mode=ZERO)
        total = ct.mma(left, right, total)
    ct.store(c, (batch, row, column), total.astype(c.dtype))


@export(a=f16(2), b=f16(2), bias=f16(1), c=f16(2))
def gemm_bias_gelu(a: ct.Array, b: ct.Array, bias: ct.Array, c: ct.Array) -> None:
    """c = gelu(a @ b + bias), by the tanh approximation."""
    row, column = ct.bid(0), ct.bid(1)
    x = whole_product(a, b, row, column) + load_f32(bias, (column,), (BN,))
    y = 0.5 * x * (1 + ct.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))
    ct.store(c, (row, column), y.astype(c.dtype))


@export(a=list_of(f16(2)), b=list_of(f16(2)), c=list_of(f16(2)))
def gemm_list(a: list[ct.Array], b: list[ct.Array], c: list[ct.Array]) -> None:
    """Products of different sizes. The blocks of grid axis 0 share the tiles of one of them."""
    group = ct.bid(1)
    left, right, out = a[group], b[group], c[group]
    rows, columns = ct.cdiv(out.shape[0], BM), ct.cdiv(out.shape[1], BN)
    for tile in range(ct.bid(0), rows * columns, ct.num_blocks(0)):
        row, column = tile // columns, tile % columns
        ct.store(out, (row, column), whole_product(left, right, row, column).astype(out.dtype))


@export(a=f16(2), b=f16(2), c=f32(2))
def gemm_splitk_atomic(a: ct.Array, b: ct.Array, c: ct.Array) -> None:
    """c += a @ b. Each split adds its share atomically."""
    row, column = ct.bid(0), ct.bid(1)
    c.tiled_view((BM, BN)).atomic_store_add((row, column), split_product(a, b, row, column))


@export(a=f16(2), b=f16(2), c=f32(2), turns=i32(1))
def gemm_splitk_semaphore(a: ct.Array, b: ct.Array, c: ct.Array, turns: ct.Array) -> None:
    """The splits of a tile add their shares one after another, so the sum is reproducible."""
    row, column, split = ct.bid(0), ct.bid(1), ct.bid(2)
    tile = row * ct.num_blocks(1) + column
    total = split_product(a, b, row, column)
    wait_for(turns, tile, split)
    if split > 0:
        total += ct.load(c, (row, column), (BM, BN), padding_mode=ZERO)
    ct.store(c, (row, column), total)
    publish(turns, tile, split + 1)


@export(a=f16(2), b=f16(2), c=f16(2), partials=f32(3), ready=i32(1))
def gemm_stream_k(a: ct.Array, b: ct.Array, c: ct.Array, partials: ct.Array, ready: ct.Array) -> None:
    """Every block takes an equal run of the steps of all tiles.

    A block that stops inside a tile publishes its partial sum. The block that takes a tile's last
    step adds up those sums, so it waits for lower-numbered blocks only.
    """
    block = ct.bid(0)
    columns, steps = ct.cdiv(c.shape[1], BN), ct.cdiv(a.shape[1], BK)
    work = ct.cdiv(c.shape[0], BM) * columns * steps
    share = ct.cdiv(work, ct.num_blocks(0))
    begin, end = min(block * share, work), min(block * share + share, work)

    unfinished, done = end // steps, end % steps
    if done > 0:
        first = max(begin - unfinished * steps, 0)
        part = product(a, b, unfinished // columns, unfinished % columns, first, done)
        ct.store(partials, (block, 0, 0), part.reshape((1, BM, BN)))
        publish(ready, block, 1)

    for tile in range(begin // steps, unfinished):
        row, column = tile // columns, tile % columns
        total = product(a, b, row, column, max(begin - tile * steps, 0), steps)
        for peer in range(tile * steps // share, block):
            wait_for(ready, peer, 1)
            total += ct.load(partials, (peer, 0, 0), (1, BM, BN)).reshape((BM, BN))
        ct.store(c, (row, column), total.astype(c.dtype))
