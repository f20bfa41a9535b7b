"""Twins of the Triton kernels in kernels/triton/, each with one fault."""

import triton.language as tl
from triton_exporter import F16, F32, FLOAT, I32, export


@export(logits=F32, out=F32, BLOCK=256)
def triton_softmax_missing_mask(
    logits: tl.tensor, out: tl.tensor, rows: tl.tensor, width: tl.tensor, pitch: tl.tensor, BLOCK: tl.constexpr
) -> None:
    """The whole tile is stored, and reaches into the next row."""
    cols = tl.arange(0, BLOCK)
    live = cols < width
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        x = tl.load(logits + row * pitch + cols, mask=live, other=-float("inf"))
        weights = tl.exp(x - tl.max(x))
        tl.store(out + row * width + cols, weights / tl.sum(weights))


@export(dy=F16, x=F16, gain=F16, means=F32, rstds=F32, dx=F16, dgains=F32, dbiases=F32, locks=I32, BLOCK=256)
def triton_layernorm_backward_no_barrier(
    dy: tl.tensor,
    x: tl.tensor,
    gain: tl.tensor,
    means: tl.tensor,
    rstds: tl.tensor,
    dx: tl.tensor,
    dgains: tl.tensor,
    dbiases: tl.tensor,
    locks: tl.tensor,
    width: tl.tensor,
    groups: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    """One thread frees the lock while other warps still store."""
    row = tl.program_id(0).to(tl.int64)
    cols = tl.arange(0, BLOCK)
    live = cols < width
    rstd = tl.load(rstds + row)
    values = tl.load(x + row * width + cols, mask=live, other=0.0).to(tl.float32)
    unit = tl.where(live, (values - tl.load(means + row)) * rstd, 0.0)
    gradient = tl.load(dy + row * width + cols, mask=live, other=0.0).to(tl.float32)
    scaled = gradient * tl.load(gain + cols, mask=live, other=0.0)
    drift = (unit * tl.sum(unit * scaled) + tl.sum(scaled)) / width
    tl.store(dx + row * width + cols, (scaled - drift) * rstd, mask=live)

    group = tl.program_id(0) % groups
    sums = group * width + cols
    while tl.atomic_cas(locks + group, 0, 1) == 1:
        pass
    tl.store(dgains + sums, tl.load(dgains + sums, mask=live) + gradient * unit, mask=live)
    tl.store(dbiases + sums, tl.load(dbiases + sums, mask=live) + gradient, mask=live)
    tl.atomic_xchg(locks + group, 0)


@export(logits=F32, labels=I32, losses=F32, BLOCK=256)
def triton_cross_entropy_no_barrier(
    logits: tl.tensor, labels: tl.tensor, losses: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr
) -> None:
    """One warp may overwrite the label's logit before another has read it."""
    row = tl.program_id(0).to(tl.int64)
    cols = tl.arange(0, BLOCK)
    live = cols < width
    label = tl.load(labels + row)
    x = tl.load(logits + row * width + cols, mask=live, other=-float("inf"))
    top = tl.max(x)
    total = top + tl.log(tl.sum(tl.exp(x - top)))
    tl.store(losses + row, total - tl.load(logits + row * width + label))
    tl.store(logits + row * width + cols, tl.exp(x - total) - (cols == label), mask=live)


@export(x=F32, out=F32, BLOCK=128)
def triton_cumsum_no_barrier(x: tl.tensor, out: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    """The carry may be read before it is stored."""
    base = tl.program_id(0).to(tl.int64) * width
    for start in range(0, width, BLOCK):
        cols = start + tl.arange(0, BLOCK)
        chunk = tl.cumsum(tl.load(x + base + cols, mask=cols < width, other=0.0))
        carry = tl.load(out + base + start - 1, mask=start > 0, other=0.0)
        tl.store(out + base + cols, carry + chunk, mask=cols < width)


@export(a=F16, b=F16, c=F16, TILE=32, DEPTH=32, GROUP=2)
def triton_matmul_short_band(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    TILE: tl.constexpr,
    DEPTH: tl.constexpr,
    GROUP: tl.constexpr,
) -> None:
    """The last band may have fewer tile rows than GROUP, and then some tiles get no program."""
    band_tiles = GROUP * tl.cdiv(n, TILE)
    first = tl.program_id(0) // band_tiles * GROUP
    within = tl.program_id(0) % band_tiles
    height = GROUP
    rows = (first + within % height) * TILE + tl.arange(0, TILE)[:, None]
    cols = within // height * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * k + inner[None, :], mask=(rows < m) & (inner[None, :] < k), other=0.0)
        right = tl.load(b + inner[:, None] * n + cols, mask=(inner[:, None] < k) & (cols < n), other=0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * n + cols, total, mask=(rows < m) & (cols < n))


@export(a=F16, b=F16, bias=F16, c=F16, TILE=32, DEPTH=32)
def triton_gemm_bias_gelu_unmasked_bias(
    a: tl.tensor,
    b: tl.tensor,
    bias: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    TILE: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    """The bias is read past its end."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    cols = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * k + inner[None, :], mask=(rows < m) & (inner[None, :] < k), other=0.0)
        right = tl.load(b + inner[:, None] * n + cols, mask=(inner[:, None] < k) & (cols < n), other=0.0)
        total = tl.dot(left, right, total)
    total += tl.load(bias + cols)
    gate = tl.sigmoid(1.5957691216057308 * (total + 0.044715 * total * total * total))
    tl.store(c + rows * n + cols, total * gate, mask=(rows < m) & (cols < n))


@export(q=F16, k=F16, v=F16, out=F16, scale=FLOAT, TILE=32, DIM=32)
def triton_attention_undefined_values(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    length: tl.tensor,
    scale: tl.tensor,
    TILE: tl.constexpr,
    DIM: tl.constexpr,
) -> None:
    """Rows past the end of `v` are undefined, and a weight of zero does not cancel a NaN."""
    base = tl.program_id(1).to(tl.int64) * length * DIM + tl.arange(0, DIM)[None, :]
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    queries = tl.load(q + base + rows * DIM, mask=rows < length, other=0.0)
    top, total = tl.full((TILE, 1), -1e30, tl.float32), tl.zeros((TILE, 1), tl.float32)
    result = tl.zeros((TILE, DIM), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        cols = start + tl.arange(0, TILE)
        keys = tl.load(k + base + cols[:, None] * DIM, mask=cols[:, None] < length, other=0.0)
        values = tl.load(v + base + cols[:, None] * DIM, mask=cols[:, None] < length)
        scores = tl.where(cols[None, :] <= rows, tl.dot(queries, tl.trans(keys)) * scale, -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 1, keep_dims=True))
        weights, decay = tl.exp(scores - new_top), tl.exp(top - new_top)
        total = total * decay + tl.sum(weights, 1, keep_dims=True)
        result = tl.dot(weights.to(tl.float16), values, result * decay)
        top = new_top
    tl.store(out + base + rows * DIM, result / total, mask=rows < length)


@export(new=F16, slots=I32, cache=F16, BLOCK=128)
def triton_kv_scatter_overflow(
    new: tl.tensor, slots: tl.tensor, cache: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr
) -> None:
    """A slot's offset wraps at 32 bits in a large cache."""
    token = tl.program_id(0).to(tl.int64)
    slot = tl.load(slots + token)
    if slot < 0:
        return
    cols = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    tl.store(cache + slot * width + cols, tl.load(new + token * width + cols, mask=cols < width), mask=cols < width)
