"""The maximum of each row of a matrix of any layout."""

import torch
import triton
import triton.language as tl


@triton.jit
def maximum_kernel(x, out, row_stride, n, column_stride):
    row, columns = tl.program_id(0), tl.arange(0, 128)
    v = tl.load(x + row * row_stride + columns * column_stride, mask=columns < n, other=-float("inf"))
    tl.store(out + row, tl.max(v, 0))


def maximum(x):
    m, n = x.shape
    assert n <= 128
    out = x.new_empty(m)
    maximum_kernel[(m,)](x, out, x.stride(0), n, x.stride(1))
    return out


def test_maximum():
    x = torch.randn(4, 128, device="cuda")
    assert torch.equal(maximum(x), x.amax(1))
