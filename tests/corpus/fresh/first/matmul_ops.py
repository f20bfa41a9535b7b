"""Matrix products."""

import cuda.tile as ct
from common import ACQUIRE, DEVICE, RELAXED, RELEASE, ZERO, lanes, wait_for
from exporter import FLOAT, INT, export, f16, f32, i32, list_of


def product(a, b, m, n, first, last, size):
    acc = ct.zeros((size, size), ct.float32)
    for step in range(first, last):
        left = ct.load(a, (m, step), (size, size), padding_mode=ZERO)
        acc = ct.mma(left, ct.load(b, (step, n), (size, size), padding_mode=ZERO), acc)
    return acc


@export(a=f16(2), b=f16(2), bias=f32(1), c=f32(2), beta=FLOAT, T=16, GROUP=8)
def swizzled_gemm_residual(a, b, bias, c, beta, T, GROUP):
    """A GEMM in grouped tile order, with a bias and an accumulating epilogue."""
    pid = ct.bid(0)
    tiles_m, tiles_n = ct.cdiv(c.shape[0], T), ct.cdiv(c.shape[1], T)
    in_group = GROUP * tiles_n
    first = pid // in_group * GROUP
    height = min(tiles_m - first, GROUP)
    m, n = first + pid % height, pid % in_group // height
    acc = product(a, b, m, n, 0, ct.cdiv(a.shape[1], T), T) + ct.load(bias, (n,), (T,))[None, :]
    ct.store(c, (m, n), acc + beta * ct.load(c, (m, n), (T, T)))


@export(a=f16(2), b=f16(2), bias=f32(1), c=f32(2), beta=FLOAT, T=16, GROUP=8)
def swizzled_gemm_short_last_group(a, b, bias, c, beta, T, GROUP):
    """A swizzled GEMM that finds the column with the full group height."""
    pid = ct.bid(0)
    tiles_m, tiles_n = ct.cdiv(c.shape[0], T), ct.cdiv(c.shape[1], T)
    in_group = GROUP * tiles_n
    first = pid // in_group * GROUP
    height = min(tiles_m - first, GROUP)
    m, n = first + pid % height, pid % in_group // GROUP
    acc = product(a, b, m, n, 0, ct.cdiv(a.shape[1], T), T) + ct.load(bias, (n,), (T,))[None, :]
    ct.store(c, (m, n), acc + beta * ct.load(c, (m, n), (T, T)))


@export(lhs=list_of(f16(2)), rhs=list_of(f16(2)), outs=list_of(f16(2)), workers=INT, T=16)
def persistent_grouped_gemm(lhs, rhs, outs, workers, T):
    """A persistent GEMM that walks the tiles of a list of problems."""
    tile, base = ct.bid(0), 0
    for g in range(len(outs)):
        a, b, c = lhs[g], rhs[g], outs[g]
        tiles_n = ct.cdiv(c.shape[1], T)
        count = ct.cdiv(c.shape[0], T) * tiles_n
        while tile >= base and tile < base + count:
            m, n = (tile - base) // tiles_n, (tile - base) % tiles_n
            ct.store(c, (m, n), product(a, b, m, n, 0, ct.cdiv(a.shape[1], T), T).astype(ct.float16))
            tile += workers
        base += count


@export(a=f16(2), b=f16(2), up=f16(2), c=f16(2), workers=INT, T=16)
def persistent_swiglu_gemm(a, b, up, c, workers, T):
    """A persistent gated GEMM whose blocks take balanced runs of tiles, in serpentine order."""
    pid = ct.bid(0)
    tiles_n = ct.cdiv(c.shape[1], T)
    tiles, steps = ct.cdiv(c.shape[0], T) * tiles_n, ct.cdiv(a.shape[1], T)
    share, spare = tiles // workers, tiles % workers
    first = pid * share + min(pid, spare)
    for tile in range(first, first + share + ct.where(pid < spare, 1, 0)):
        m, n = tile // tiles_n, tile % tiles_n
        if m % 2 == 1:
            n = tiles_n - 1 - n
        gate = product(a, b, m, n, 0, steps, T)
        result = gate / (1.0 + ct.exp(-gate)) * product(a, up, m, n, 0, steps, T)
        ct.store(c, (m, n), result.astype(ct.float16))


@export(a=f16(2), b=f16(2), up=f16(2), c=f16(2), workers=INT, T=16)
def persistent_swiglu_remainder_off_by_one(a, b, up, c, workers, T):
    """A persistent gated GEMM that hands out one spare tile too many."""
    pid = ct.bid(0)
    tiles_n = ct.cdiv(c.shape[1], T)
    tiles, steps = ct.cdiv(c.shape[0], T) * tiles_n, ct.cdiv(a.shape[1], T)
    share, spare = tiles // workers, tiles % workers
    first = pid * share + min(pid, spare)
    for tile in range(first, first + share + ct.where(pid <= spare, 1, 0)):
        m, n = tile // tiles_n, tile % tiles_n
        if m % 2 == 1:
            n = tiles_n - 1 - n
        gate = product(a, b, m, n, 0, steps, T)
        result = gate / (1.0 + ct.exp(-gate)) * product(a, up, m, n, 0, steps, T)
        ct.store(c, (m, n), result.astype(ct.float16))


@export(x=f16(2), weights=f16(3), sorted_ids=i32(1), expert_of=i32(1), gates=f32(1), out=f16(2), top_k=INT, BM=8, T=16)
def expert_gemm(x, weights, sorted_ids, expert_of, gates, out, top_k, BM, T):
    """The GEMM of a fused MoE layer, over token slots that are sorted by expert and padded."""
    tiles_n = ct.cdiv(out.shape[1], T)
    m, n = ct.bid(0) // tiles_n, ct.bid(0) % tiles_n
    slots = ct.load(sorted_ids, (m,), (BM,))[:, None]
    live = slots < gates.shape[0]
    expert = ct.gather(expert_of, m)
    acc = ct.zeros((BM, T), ct.float32)
    if expert >= 0:
        for step in range(ct.cdiv(x.shape[1], T)):
            left = ct.gather(x, (slots // top_k, step * T + lanes(T)[None, :]))
            right = ct.load(weights, (expert, step, n), (1, T, T), padding_mode=ZERO).reshape((T, T))
            acc = ct.mma(left, right, acc)
    acc = acc * ct.gather(gates, slots)
    ct.scatter(out, (slots, n * T + lanes(T)[None, :]), acc.astype(ct.float16), mask=live)


@export(x=f16(2), weights=f16(3), sorted_ids=i32(1), expert_of=i32(1), gates=f32(1), out=f16(2), top_k=INT, BM=8, T=16)
def expert_gemm_stores_by_token(x, weights, sorted_ids, expert_of, gates, out, top_k, BM, T):
    """A fused MoE GEMM that indexes its output by token, as it does its input."""
    tiles_n = ct.cdiv(out.shape[1], T)
    m, n = ct.bid(0) // tiles_n, ct.bid(0) % tiles_n
    slots = ct.load(sorted_ids, (m,), (BM,))[:, None]
    live = slots < gates.shape[0]
    expert = ct.gather(expert_of, m)
    acc = ct.zeros((BM, T), ct.float32)
    if expert >= 0:
        for step in range(ct.cdiv(x.shape[1], T)):
            left = ct.gather(x, (slots // top_k, step * T + lanes(T)[None, :]))
            right = ct.load(weights, (expert, step, n), (1, T, T), padding_mode=ZERO).reshape((T, T))
            acc = ct.mma(left, right, acc)
    acc = acc * ct.gather(gates, slots)
    ct.scatter(out, (slots // top_k, n * T + lanes(T)[None, :]), acc.astype(ct.float16), mask=live)


@export(a=f16(2), b=f16(2), c=f32(2), T=16)
def symmetric_gram(a, b, c, T):
    """A symmetric product that computes the lower tiles and mirrors them."""
    m, n = ct.bid(0), ct.bid(1)
    if n > m:
        return
    acc = product(a, b, m, n, 0, ct.cdiv(a.shape[1], T), T)
    ct.store(c, (m, n), acc)
    if m != n:
        ct.store(c, (n, m), acc.transpose())


@export(a=f16(2), b=f16(2), c=f32(2), turn=i32(1), splits=INT, T=16)
def serial_split_k(a, b, c, turn, splits, T):
    """A deterministic split-K GEMM whose splits add to the output in turn."""
    m, n, split = ct.bid(0), ct.bid(1), ct.bid(2)
    steps = ct.cdiv(a.shape[1], T)
    share = ct.cdiv(steps, splits)
    acc = product(a, b, m, n, split * share, min(steps, (split + 1) * share), T)
    tile = m + n * ct.num_blocks(0)
    if split > 0:
        while ct.load(turn, (tile,), (), memory_order=ACQUIRE, memory_scope=DEVICE) != split:
            pass
        acc = acc + ct.load(c, (m, n), (T, T))
    ct.store(c, (m, n), acc)
    ct.atomic_xchg(turn, tile, ct.where(split == splits - 1, 0, split + 1), memory_order=RELEASE)


@export(a=f16(2), b=f16(2), c=f32(2), turn=i32(1), splits=INT, T=16)
def serial_split_k_relaxed_wait(a, b, c, turn, splits, T):
    """A serial split-K GEMM that polls its semaphore without acquiring."""
    m, n, split = ct.bid(0), ct.bid(1), ct.bid(2)
    steps = ct.cdiv(a.shape[1], T)
    share = ct.cdiv(steps, splits)
    acc = product(a, b, m, n, split * share, min(steps, (split + 1) * share), T)
    tile = m + n * ct.num_blocks(0)
    if split > 0:
        while ct.load(turn, (tile,), (), memory_order=RELAXED, memory_scope=DEVICE) != split:
            pass
        acc = acc + ct.load(c, (m, n), (T, T))
    ct.store(c, (m, n), acc)
    ct.atomic_xchg(turn, tile, ct.where(split == splits - 1, 0, split + 1), memory_order=RELEASE)


@export(a=f16(2), b=f16(2), c=f32(2), scratch=f32(3), ready=i32(1), T=16)
def stream_k_fixup(a, b, c, scratch, ready, T):
    """A stream-K GEMM in which the block that starts a tile collects the partial sums of those that continue it."""
    pid = ct.bid(0)
    tiles_n, steps = ct.cdiv(c.shape[1], T), ct.cdiv(a.shape[1], T)
    work = ct.cdiv(c.shape[0], T) * tiles_n * steps
    share = ct.cdiv(work, ct.num_blocks(0))
    at, end = pid * share, min(work, (pid + 1) * share)
    while at < end:
        tile = at // steps
        tile_end = (tile + 1) * steps
        stop = min(end, tile_end)
        m, n = tile // tiles_n, tile % tiles_n
        acc = product(a, b, m, n, at - tile * steps, stop - tile * steps, T)
        if at % steps != 0:
            ct.store(scratch, (pid, 0, 0), acc.reshape((1, T, T)))
            ct.atomic_xchg(ready, pid, 1, memory_order=RELEASE)
        else:
            for peer in range(pid + 1, ct.cdiv(tile_end, share)):
                wait_for(ready, peer, 1)
                acc = acc + ct.load(scratch, (peer, 0, 0), (1, T, T)).reshape((T, T))
            ct.store(c, (m, n), acc)
        at = stop


@export(a=f16(2), b=f16(2), c=f16(2), next_tile=i32(1), workers=INT, T=16)
def dynamic_tile_gemm(a, b, c, next_tile, workers, T):
    """A persistent GEMM whose blocks start with their own tile and draw the others from a counter."""
    tiles_m = ct.cdiv(c.shape[0], T)
    tiles = tiles_m * ct.cdiv(c.shape[1], T)
    tile = ct.bid(0)
    while tile < tiles:
        m, n = tile % tiles_m, tile // tiles_m
        ct.store(c, (m, n), product(a, b, m, n, 0, ct.cdiv(a.shape[1], T), T).astype(ct.float16))
        tile = workers + ct.atomic_add(next_tile, 0, 1, memory_order=RELAXED)


@export(x=f16(2), w1=f16(2), w2=f16(2), hidden=f16(2), out=f16(2), done=i32(1), T=16)
def overlapped_mlp(x, w1, w2, hidden, out, done, T):
    """Two GEMMs in one launch, where the second starts on a band of rows once the first has finished it."""
    job, m = ct.bid(0), ct.bid(1)
    producers = ct.cdiv(hidden.shape[1], T)
    if job < producers:
        acc = product(x, w1, m, job, 0, ct.cdiv(x.shape[1], T), T)
        ct.store(hidden, (m, job), ct.maximum(acc, 0.0).astype(ct.float16))
        ct.atomic_add(done, m, 1, memory_order=RELEASE)
    else:
        wait_for(done, m, producers)
        n = job - producers
        ct.store(out, (m, n), product(hidden, w2, m, n, 0, producers, T).astype(ct.float16))
