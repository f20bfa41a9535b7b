"""Triton kernels that multiply matrices."""

import triton.language as tl
from triton_exporter import F16, F32, FLOAT, export


@export(a=F16, b=F16, c=F16, TILE=32, DEPTH=32, GROUP=2)
def triton_matmul(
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
    """Programs walk down bands of GROUP tile rows, so that neighbours share a tile of `b`."""
    band_tiles = GROUP * tl.cdiv(n, TILE)
    first = tl.program_id(0) // band_tiles * GROUP
    within = tl.program_id(0) % band_tiles
    height = min(tl.cdiv(m, TILE) - first, GROUP)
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
def triton_gemm_bias_gelu(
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
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    cols = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * k + inner[None, :], mask=(rows < m) & (inner[None, :] < k), other=0.0)
        right = tl.load(b + inner[:, None] * n + cols, mask=(inner[:, None] < k) & (cols < n), other=0.0)
        total = tl.dot(left, right, total)
    total += tl.load(bias + cols, mask=cols < n)
    gate = tl.sigmoid(1.5957691216057308 * (total + 0.044715 * total * total * total))
    tl.store(c + rows * n + cols, total * gate, mask=(rows < m) & (cols < n))


@export(a=F16, b=F16, c=F32, TILE=32, DEPTH=32)
def triton_matmul_splitk(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    TILE: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    """c += a @ b. Axis 2 shares out the inner dimension."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    cols = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    inner = tl.program_id(2) * DEPTH + tl.arange(0, DEPTH)
    left = tl.load(a + rows * k + inner[None, :], mask=(rows < m) & (inner[None, :] < k), other=0.0)
    right = tl.load(b + inner[:, None] * n + cols, mask=(inner[:, None] < k) & (cols < n), other=0.0)
    tl.atomic_add(c + rows * n + cols, tl.dot(left, right), mask=(rows < m) & (cols < n), sem="relaxed")


@export(q=F16, k=F16, v=F16, out=F16, scale=FLOAT, TILE=32, DIM=32)
def triton_attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    length: tl.tensor,
    scale: tl.tensor,
    TILE: tl.constexpr,
    DIM: tl.constexpr,
) -> None:
    """Causal, with a running softmax, over (heads, length, DIM)."""
    base = tl.program_id(1).to(tl.int64) * length * DIM + tl.arange(0, DIM)[None, :]
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    queries = tl.load(q + base + rows * DIM, mask=rows < length, other=0.0)
    top, total = tl.full((TILE, 1), -1e30, tl.float32), tl.zeros((TILE, 1), tl.float32)
    result = tl.zeros((TILE, DIM), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        cols = start + tl.arange(0, TILE)
        keys = tl.load(k + base + cols[:, None] * DIM, mask=cols[:, None] < length, other=0.0)
        values = tl.load(v + base + cols[:, None] * DIM, mask=cols[:, None] < length, other=0.0)
        scores = tl.where(cols[None, :] <= rows, tl.dot(queries, tl.trans(keys)) * scale, -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 1, keep_dims=True))
        weights, decay = tl.exp(scores - new_top), tl.exp(top - new_top)
        total = total * decay + tl.sum(weights, 1, keep_dims=True)
        result = tl.dot(weights.to(tl.float16), values, result * decay)
        top = new_top
    tl.store(out + base + rows * DIM, result / total, mask=rows < length)
