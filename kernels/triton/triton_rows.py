"""Triton kernels that reduce or scan rows."""

import triton.language as tl
from triton_exporter import F16, F32, FLOAT, I32, export


@export(logits=F32, out=F32, BLOCK=256)
def triton_softmax(
    logits: tl.tensor, out: tl.tensor, rows: tl.tensor, width: tl.tensor, pitch: tl.tensor, BLOCK: tl.constexpr
) -> None:
    """Programs share out the rows. Those of `logits` are `pitch` apart."""
    cols = tl.arange(0, BLOCK)
    live = cols < width
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        x = tl.load(logits + row * pitch + cols, mask=live, other=-float("inf"))
        weights = tl.exp(x - tl.max(x))
        tl.store(out + row * width + cols, weights / tl.sum(weights), mask=live)


@export(x=F16, gain=F16, bias=F16, out=F16, means=F32, rstds=F32, eps=FLOAT, BLOCK=256)
def triton_layernorm(
    x: tl.tensor,
    gain: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    means: tl.tensor,
    rstds: tl.tensor,
    width: tl.tensor,
    eps: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    cols = tl.arange(0, BLOCK)
    live = cols < width
    values = tl.load(x + row * width + cols, mask=live, other=0.0).to(tl.float32)
    mean = tl.sum(values) / width
    centred = tl.where(live, values - mean, 0.0)
    rstd = tl.rsqrt(tl.sum(centred * centred) / width + eps)
    result = centred * rstd * tl.load(gain + cols, mask=live) + tl.load(bias + cols, mask=live)
    tl.store(out + row * width + cols, result, mask=live)
    tl.store(means + row, mean)
    tl.store(rstds + row, rstd)


@export(dy=F16, x=F16, gain=F16, means=F32, rstds=F32, dx=F16, dgains=F32, dbiases=F32, locks=I32, BLOCK=256)
def triton_layernorm_backward(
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
    """Rows add to the partial sums of their group under its lock. The barrier holds the unlock until every warp has
    stored."""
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
    tl.debug_barrier()
    tl.atomic_xchg(locks + group, 0)


@export(logits=F32, labels=I32, losses=F32, BLOCK=256)
def triton_cross_entropy(
    logits: tl.tensor, labels: tl.tensor, losses: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr
) -> None:
    """The gradient replaces the logits. Every warp reads the label's logit, so all must have done that first."""
    row = tl.program_id(0).to(tl.int64)
    cols = tl.arange(0, BLOCK)
    live = cols < width
    label = tl.load(labels + row)
    x = tl.load(logits + row * width + cols, mask=live, other=-float("inf"))
    top = tl.max(x)
    total = top + tl.log(tl.sum(tl.exp(x - top)))
    tl.store(losses + row, total - tl.load(logits + row * width + label))
    tl.debug_barrier()
    tl.store(logits + row * width + cols, tl.exp(x - total) - (cols == label), mask=live)


@export(x=F32, out=F32, BLOCK=128)
def triton_cumsum(x: tl.tensor, out: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    """Each chunk reads its carry back from memory, where another thread put it."""
    base = tl.program_id(0).to(tl.int64) * width
    for start in range(0, width, BLOCK):
        cols = start + tl.arange(0, BLOCK)
        chunk = tl.cumsum(tl.load(x + base + cols, mask=cols < width, other=0.0))
        carry = tl.load(out + base + start - 1, mask=start > 0, other=0.0)
        tl.store(out + base + cols, carry + chunk, mask=cols < width)
        tl.debug_barrier()
