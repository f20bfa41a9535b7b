"""Triton kernels that test the order inside one program. docs/triton.md numbers the choices.

Each program owns SPAN elements of x and of y. `step` marks where threads may drift apart.
"""

from dataclasses import dataclass

import triton
import triton.language as tl

SPAN = tl.constexpr(8192)
PLAIN, BARRIERS, DRIFTING = 0, 1, 2


@dataclass
class Case:
    kernel: triton.JITFunction
    verdict: str  # without barriers, in Triton 3.6
    reason: str
    types: tuple[str, str] = ("i32", "i32")
    num_warps: int = 4
    is_x_aligned: bool = True
    has_twin: bool = False  # the corpus has it with barriers too
    requires: str = ""


CASES: list[Case] = []


def case(verdict, reason, **options):
    def register(function):
        CASES.append(Case(triton.jit(function), verdict, reason, **options))
        return CASES[-1].kernel

    return register


@triton.jit
def step(MODE: tl.constexpr):
    if MODE == 1:
        tl.debug_barrier()
    if MODE == 2:  # about half of the warps sleep for some microseconds
        tl.inline_asm_elementwise(
            "{ .reg .u32 w, c; mov.u32 w, %tid.x; shr.u32 w, w, 5; mov.u32 c, %clock;"
            " shfl.sync.idx.b32 c, c, 0, 31, -1; mad.lo.u32 w, w, 40503, c; mul.lo.u32 w, w, 2654435761;"
            " shr.u32 w, w, 31; mul.lo.u32 w, w, 4000; nanosleep.u32 w; mov.u32 $0, 0; }",
            "=r,~{memory}",
            [],
            dtype=tl.int32,
            is_pure=False,
            pack=1,
        )


@triton.jit
def own(x, y, MODE: tl.constexpr):
    if MODE == 2:
        step(MODE)
    start = tl.program_id(0).to(tl.int64) * SPAN
    return x + start, y + start


@triton.jit
def grid(ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]


# The patterns of four public bugs.


@case("race", "a column is updated in place while other warps still load it for a wide tile", has_twin=True)
def column_in_place(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    column = x + tl.arange(0, 16)[:, None]
    scale = tl.load(column)
    step(MODE)
    tl.store(column, scale + 7)
    tl.store(y + grid(16, 256), scale * tl.arange(0, 256)[None, :])


@case("race", "a second loop reads back what the first stored", types=("fp32", "fp16"), has_twin=True)
def read_back(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    for start in range(0, 4096, 2048):
        tl.store(x + start + grid(4, 512), (start + grid(4, 512)).to(tl.float32) * 0.25)
    step(MODE)
    for start in range(0, 4096, 2048):
        tl.store(y + start + grid(4, 512), tl.load(x + start + grid(4, 512)).to(tl.float16))


@case("race", "one loop's products are the next loop's factors", types=("fp16", "fp16"), has_twin=True)
def chained_products(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    tile = grid(32, 32)
    for k in range(0, 3072, 1024):
        factor = tl.load(y + k + tile)
        tl.store(x + k + tile, (tl.dot(factor, factor) * 0.001).to(tl.float16))
    step(MODE)
    total = tl.zeros((32, 32), tl.float32)
    for k in range(2048, -1024, -1024):
        factor = tl.load(x + k + tile)
        total = tl.dot(factor, factor, total)
    tl.store(y + 4096 + tile, (total * 0.001).to(tl.float16))


@case("race", "the first thread unlocks before the other warps have stored", has_twin=True, requires="zeroed(y)")
def lock(x, y, MODE: tl.constexpr):
    while tl.atomic_cas(y, 0, 1) != 0:
        pass
    counts = x + tl.arange(0, 1024)
    old = tl.load(counts)
    if MODE == 2:
        step(MODE)
    tl.store(counts, old + 1)
    if MODE == 1:
        step(MODE)
    tl.atomic_xchg(y, 0)


# Choice 1: nothing orders a store before a load or a store.


@case("race", "lanes read what other lanes stored")
def reversed_read(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    tl.store(x + lanes, lanes)
    step(MODE)
    tl.store(y + lanes, tl.load(x + 511 - lanes))


@case("race", "a scalar store corrects one element of a tile store")
def correction(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    tl.store(x + tl.arange(0, 512), 1)
    step(MODE)
    tl.store(x + 500, 2)


@case("race", "the barrier is on a path that not every program takes")
def sometimes_a_barrier(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    tl.store(x + lanes, lanes)
    if tl.program_id(0) != 1:
        tl.debug_barrier()
    step(MODE)
    tl.store(y + lanes, tl.load(x + 511 - lanes))


@case("race", "one barrier in a loop leaves the next iteration's store after nothing")
def one_barrier_in_a_loop(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    for k in range(4):
        tl.store(x + lanes, lanes + k)
        tl.debug_barrier()
        if MODE == 2:
            step(MODE)
        tl.store(y + k * 512 + lanes, tl.load(x + 511 - lanes))
        if MODE == 1:
            step(MODE)


# Choices 2 and 3: atomics.


@case("race-free", "a scalar atomic whose result is used is followed by a barrier")
def used_atomic(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    tl.store(x + lanes, lanes)
    step(MODE)
    old = tl.atomic_add(x + 512, 1, sem="relaxed")
    tl.store(y + lanes, tl.load(x + 511 - lanes) + old)


@case("race", "before Triton 3.9, an atomic whose result is not used orders nothing")
def unused_atomic(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    tl.store(x + lanes, lanes)
    step(MODE)
    tl.atomic_add(x + 512, 1)
    tl.store(y + lanes, tl.load(x + 511 - lanes))


@case("race", "before Triton 3.9, counters are cleared while other warps already count")
def clear_and_count(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    tl.store(x + tl.arange(0, 8), 0)
    step(MODE)
    tl.atomic_add(x + tl.arange(0, 512) % 8, 1)


# Choice 4: reductions.


@case("race-free", "a reduction of 64 lanes crosses warps")
def wide_sum(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    tl.store(x + lanes, lanes)
    step(MODE)
    total = tl.sum(tl.load(x + 512 + tl.arange(0, 64)))
    tl.store(y + lanes, tl.load(x + 511 - lanes) + total)


@case("race", "a reduction of 32 lanes stays within each warp")
def narrow_sum(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    tl.store(x + lanes, lanes)
    step(MODE)
    total = tl.sum(tl.load(x + 512 + tl.arange(0, 32)))
    tl.store(y + lanes, tl.load(x + 511 - lanes) + total)


@case("race", "each warp may hold all of the column sums, so summing those counts as no barrier")
def sum_of_sums(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    columns = tl.sum(tl.load(x + 4096 + grid(32, 64)), 0)
    tl.store(x + lanes, lanes)
    step(MODE)
    total = tl.sum(columns)
    tl.store(y + lanes, tl.load(x + 511 - lanes) + total)


@case("race", "a reduction that is the same in every iteration is hoisted, with its barrier")
def hoisted_sum(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    weights = tl.load(x + 4096 + lanes)
    for k in range(0, 2048, 512):
        tl.store(x + k + lanes, lanes)
        step(MODE)
        total = tl.sum(weights)
        tl.store(y + k + lanes, tl.load(x + k + 511 - lanes) + total)


@case("race", "a reduction is merged with the same one that was hoisted out of a loop")
def merged_sums(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    weights = tl.load(x + 4096 + lanes)
    for k in range(tl.program_id(0) % 2 + 2):
        tl.store(y + 4096 + k, tl.sum(weights))
    tl.store(x + lanes, lanes)
    step(MODE)
    total = tl.sum(weights)
    tl.store(y + lanes, tl.load(x + 511 - lanes) + total)


# Choice 5: the first thread.


@case("race-free", "one thread makes all of a scalar's updates")
def scalar_total(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    tl.store(x, 0)
    for k in range(8):
        step(MODE)
        total = tl.load(x) + tl.load(y + k)
        step(MODE)
        tl.store(x, total)


@case("race", "every warp loads the scalar that the first thread stored")
def scalar_broadcast(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    tl.store(x, tl.load(y + 4096) + 1000)
    step(MODE)
    tl.store(y + tl.arange(0, 512), tl.load(x, cache_modifier=".cg"))


@case("race", "a slow warp loads the counter after the first thread has raised it")
def cursor(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    position = tl.load(x)
    step(MODE)
    tl.store(x, position + 1)
    tl.store(y + tl.arange(0, 512), position)


@case("race-free", "the only warp loads the counter in one instruction", num_warps=1)
def cursor_of_one_warp(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    position = tl.load(x)
    step(MODE)
    tl.store(x, position + 1)
    tl.store(y + tl.arange(0, 512), position)


@case("race", "a slow warp sees the flag that the first thread set, and skips its part")
def once(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    flag = tl.load(x)
    step(MODE)
    if flag >= 0:
        tl.store(x, -1 - flag)
        tl.store(y + tl.arange(0, 512), -1)


# Choices 6 and 7: a lane's own dependences.


@case("race-free", "each lane stores what it loaded", types=("fp32", "fp16"))
def in_place(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 2048)
    value = tl.load(x + lanes) + tl.load(y + lanes)
    step(MODE)
    tl.store(x + lanes, value)


@case("race", "each lane stores where its neighbour loads")
def shifted(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    value = tl.load(x + lanes)
    step(MODE)
    tl.store(x + lanes + 1, value)


@case("race", "the halves of a row are exchanged in place, each lane loading both")
def rotated(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 512)
    value = tl.load(x + lanes) + 3 * tl.load(x + (lanes + 256) % 512)
    step(MODE)
    tl.store(x + lanes, value)


@case("race-free", "pairs are split, rotated and joined in place")
def interleaved(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 1024)
    even, odd = tl.split(tl.reshape(tl.load(x + lanes), (512, 2)))
    step(MODE)
    tl.store(x + lanes, tl.reshape(tl.join(even - odd, even + odd), (1024,)))


@case("race-free", "a tile is transposed in registers, and each element goes back where it was")
def transposed_twice(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    value = tl.trans(tl.load(x + grid(32, 32))) + 1
    step(MODE)
    tl.store(x + tl.trans(grid(32, 32)), value)


@case("race", "a tile is transposed in place: a lane's store does not depend on the load of that element")
def transposed(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    value = tl.load(x + grid(32, 32))
    step(MODE)
    tl.store(x + tl.trans(grid(32, 32)), value)


@case("race-free", "each row is overwritten after its own sum over all iterations")
def row_sums(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    rows = x + tl.arange(0, 16)[:, None] * 128 + tl.arange(0, 32)[None, :]
    total = tl.zeros((16, 32), tl.int32)
    for k in range(0, 128, 32):
        total += tl.load(rows + k)
    step(MODE)
    sums = tl.sum(total, 1)[:, None]
    for k in range(0, 128, 32):
        tl.store(rows + k, sums + k)


@case("race", "each row is overwritten after another row's sum")
def wrong_row(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    sums = tl.sum(tl.load(x + grid(16, 32)), 1)[:, None]
    step(MODE)
    tl.store(x + (15 - tl.arange(0, 16))[:, None] * 32 + tl.arange(0, 32)[None, :], sums)


@case("race-free", "only the first warp's copy of a short row is stored", types=("fp32", "fp32"))
def short_row(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 32)
    value = tl.load(x + lanes)
    step(MODE)
    largest = tl.max(value)
    tl.store(x + lanes, value - largest)
    tl.store(y, largest)


@case("unknown", "the copies that other warps load may go into a sum, after the first have stored")
def store_then_sum(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 64)
    value = tl.load(x + lanes)
    step(MODE)
    tl.store(x + lanes, value + 1)
    tl.store(y, tl.sum(value))


@case("race-free", "small tiles that all run along their rows have one layout", types=("fp32", "fp32"))
def small_rotation(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    halves = x + tl.arange(0, 4)[:, None] * 32 + tl.arange(0, 16)[None, :]
    cos, sin = tl.load(y + tl.arange(0, 16))[None, :], tl.load(y + 16 + tl.arange(0, 16))[None, :]
    first, second = tl.load(halves), tl.load(halves + 16)
    step(MODE)
    tl.store(halves, first * cos - second * sin)
    step(MODE)
    tl.store(halves + 16, second * cos + first * sin)


@case("unknown", "the layout of small tiles with no neighbouring elements is not known")
def small_pairs(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    pairs = x + 2 * grid(4, 16)
    even, odd = tl.load(pairs), tl.load(pairs + 1)
    step(MODE)
    tl.store(pairs, even - odd)
    step(MODE)
    tl.store(pairs + 1, even + odd)


@case("race", "a small tile is loaded again, by other warps, for a store that runs along its columns")
def two_layouts(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    value = tl.load(x + grid(4, 16))
    step(MODE)
    tl.store(x + grid(4, 16), value + 1)
    tl.store(y + tl.arange(0, 4)[:, None] + tl.arange(0, 16)[None, :] * 4, value)


@case("race", "a small tile is loaded again, by other warps, for its transpose")
def small_transpose(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    value = tl.load(x + grid(4, 16))
    step(MODE)
    tl.store(x + grid(4, 16), value + 1)
    tl.store(y + grid(16, 4), tl.trans(value))


@case("race", "a short row is loaded again, by the warps that hold the sums which it meets")
def row_and_sums(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    rows = tl.arange(0, 16)
    value = tl.load(x + rows)
    step(MODE)
    tl.store(x + rows, value + 1)
    tl.store(y + rows, value * tl.sum(tl.load(y + 4096 + grid(16, 32)), 1))


@case("race", "a short row is loaded by the warps that hold the sums, and cleared by the first")
def cleared_beside_sums(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    rows = tl.arange(0, 16)
    value = tl.load(x + rows)
    step(MODE)
    tl.store(x + rows, 9)
    tl.store(y + rows, value * tl.sum(tl.load(y + 4096 + grid(16, 32)), 1))


@case("unknown", "a small tile may be loaded again, by every warp, in the layout of a join")
def beside_a_join(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    old = tl.atomic_add(y + 4096 + tl.arange(0, 32), 1)
    value = tl.load(x + grid(32, 2))
    step(MODE)
    tl.store(x + grid(32, 2), value + 1)
    tl.store(y + grid(32, 2), value * tl.join(old, old + 1))


@case("unknown", "a small tile may be loaded again, by other warps, in the layout of two atomics")
def beside_atomics(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    column = y + 4096 + tl.arange(0, 8)[:, None]
    scale, shift = tl.atomic_add(column, 1), tl.atomic_add(column + 8, 1)
    value = tl.load(x + grid(8, 8))
    step(MODE)
    tl.store(x + grid(8, 8), value + 1)
    tl.store(y + grid(8, 8), value * scale + shift)


@case("unknown", "even a tile for one warp may be loaded by all, in the layout of two atomics")
def beside_single_atomics(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    cell, column = y + 4096 + tl.arange(0, 1)[None, :], tl.arange(0, 16)[:, None]
    value = tl.load(x + column)
    step(MODE)
    tl.store(x + column, value + 1)
    tl.store(y + column, value * tl.atomic_add(cell, 1) + tl.atomic_add(cell + 1, 1))


# Choice 8: pipelining.


@case("race", "the next iteration's load is made before this one's store and atomic", types=("fp16", "fp32"))
def pipelined(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    tile = grid(32, 32)
    total = tl.zeros((32, 32), tl.float32)
    for k in range(0, (tl.program_id(0) % 2 + 4) * 1024, 1024):
        factor = tl.load(x + k + tile)
        total = tl.dot(factor, factor, total)
        tl.store(x + k + 1024 + tile, 1)
        total += tl.atomic_add(y + 4096, 1)
        if MODE == 1:
            step(MODE)
    tl.store(y + tile, total)


# Choice 9: the same pointers.


@case("race-free", "the load and the store have one layout")
def swap(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 1024)
    a, b = tl.load(x + lanes), tl.load(y + lanes)
    step(MODE)
    tl.store(x + lanes, b)
    tl.store(y + lanes, a)


@triton.jit
def move(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    lanes = tl.arange(0, 1024)
    value = tl.load(x + lanes)
    step(MODE)
    tl.store(x + lanes, 0)
    tl.store(y + lanes, value)


@case("race-free", "what was loaded is cleared, in the same layout")
def move_and_clear(x, y, MODE: tl.constexpr):
    move(x, y, MODE)


@case("race", "the load takes the layout of the narrower array, and the store keeps its own", types=("i32", "i16"))
def narrow_and_clear(x, y, MODE: tl.constexpr):
    move(x, y, MODE)


@case("race", "the load takes the layout of the aligned array, and the store keeps its own", is_x_aligned=False)
def align_and_clear(x, y, MODE: tl.constexpr):
    move(x, y, MODE)


# Choice 10: descriptors.


@case("race-free", "a block is in shared memory before any thread goes on")
def descriptor_in_place(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    blocks = tl.make_tensor_descriptor(x, [40, 64], [64, 1], [32, 64])
    value = blocks.load([16, 0])
    step(MODE)
    blocks.store([16, 0], tl.full((32, 64), 5, tl.int32))
    tl.store(y + grid(32, 64), value)


@case("race", "a barrier does not wait for TMA's writes")
def descriptor_read_back(x, y, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    blocks = tl.make_tensor_descriptor(x, [64, 64], [64, 1], [64, 64])
    blocks.store([0, 0], grid(64, 64))
    tl.debug_barrier()
    # No barrier helps, so the reference is what the store put there.
    tl.store(y + grid(64, 64), grid(64, 64) if MODE == 1 else tl.load(x + grid(64, 64)))


@triton.jit
def beside_a_row(x, y, COLUMNS: tl.constexpr, MODE: tl.constexpr):
    x, y = own(x, y, MODE)
    tl.store(x + COLUMNS, 2)
    step(MODE)
    tl.make_tensor_descriptor(x, [4, COLUMNS], [32, 1], [4, 32]).store([0, 0], tl.full((4, 32), 1, tl.int32))


@case("race-free", "a descriptor's row ends on 16 bytes")
def whole_row(x, y, MODE: tl.constexpr):
    beside_a_row(x, y, 20, MODE)


@case("race", "TMA writes on to the next 16 bytes, over the element after the row")
def ragged_row(x, y, MODE: tl.constexpr):
    beside_a_row(x, y, 19, MODE)
