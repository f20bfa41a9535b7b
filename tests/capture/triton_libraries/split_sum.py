"""Sums long rows in chunks, which add to the result."""

import torch
import triton
import triton.language as tl


@triton.jit
def sum_kernel(x, out, shape, BLOCK: tl.constexpr):
    row, n = tl.program_id(0).to(tl.int64), shape[1]
    cols = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    part = tl.sum(tl.load(x + row * n + cols, mask=cols < n, other=0.0))
    tl.atomic_add(out + row, part)


def row_sums(x):
    assert x.dim() == 2 and x.shape[1] <= 1 << 24
    out = x.new_zeros(len(x))
    sum_kernel[len(x), triton.cdiv(x.shape[1], 1024)](x.contiguous(), out, tuple(x.shape), 1024)
    return out


def test_row_sums():
    x = torch.randn(4, 1024, device="cuda")
    torch.testing.assert_close(row_sums(x), x.sum(1), rtol=1e-4, atol=1e-4)
