"""One kernel for the whole blocks, with no mask, and another for what is left."""

import torch
import triton
import triton.language as tl


@triton.jit
def body_kernel(x, out, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, 3 * tl.load(x + at))


@triton.jit
def tail_kernel(x, out, start, n, BLOCK: tl.constexpr):
    at = start + tl.arange(0, BLOCK)
    tl.store(out + at, 3 * tl.load(x + at, mask=at < n), mask=at < n)


def triple(x):
    x, n = x.contiguous(), x.numel()
    out = torch.empty_like(x)
    if n >= 128:
        body_kernel[(n // 128,)](x, out, 128)
    if n % 128:
        tail_kernel[(1,)](x, out, n // 128 * 128, n, 128)
    return out


def test_triple():
    x = torch.randn(256, device="cuda")
    assert torch.equal(triple(x), 3 * x)
