"""Row maxima of a matrix that is addressed through its flat storage."""

import cuda.tile as ct
import torch


def next_power_of_2(n):
    n -= 1
    for shift in (1, 2, 4, 8, 16):
        n |= n >> shift
    return n + 1


@ct.kernel
def row_max_kernel(flat, out, stride, width, TILE: ct.Constant[int]):
    best = ct.full((TILE,), -1e30, ct.float32)
    for chunk in range(ct.cdiv(width, TILE)):
        cols = chunk * TILE + ct.arange(TILE, dtype=ct.int32)
        v = ct.gather(flat, ct.bid(0) * stride + cols, mask=cols < width, padding_value=-1e30, check_bounds=False)
        best = ct.maximum(best, v)
    ct.store(out, ct.bid(0), ct.max(best, 0, keepdims=True))


def row_max(x):
    rows, width = x.shape
    assert width <= 1 << 24
    if not x.is_contiguous():
        x = x.contiguous()
    out = torch.empty(rows, device=x.device)
    arguments = (x.reshape(-1), out, x.stride(0), width, min(next_power_of_2(width), 512))
    ct.launch(torch.cuda.current_stream(), (rows,), row_max_kernel, arguments)
    return out


def test_row_max():
    x = torch.randn(8, 1024, device="cuda")
    assert torch.equal(row_max(x), x.amax(1))
