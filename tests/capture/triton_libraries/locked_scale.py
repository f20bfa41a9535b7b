"""A learned scale for each column. Rows add to its gradient under a lock."""

import torch
import triton
import triton.language as tl


@triton.jit
def scale_forward(x, gain, y, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    at = tl.program_id(0) * n + cols
    tl.store(y + at, tl.load(x + at, cols < n) * tl.load(gain + cols, cols < n), cols < n)


@triton.jit
def scale_backward(dy, x, sums, locks, pitch, n, GROUPS: tl.constexpr, BLOCK: tl.constexpr):
    row, cols = tl.program_id(0), tl.arange(0, BLOCK)
    term = tl.load(dy + row * pitch + cols, cols < n) * tl.load(x + row * n + cols, cols < n)
    lock, total = locks + row % GROUPS, sums + row % GROUPS * n + cols
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(total, tl.load(total, cols < n) + term, cols < n)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, gain):
        n = x.shape[-1]
        assert gain.shape == (n,) and n <= 8192
        x = x.contiguous()
        y = torch.empty_like(x)
        scale_forward[(x.numel() // n,)](x, gain.contiguous(), y, n, triton.next_power_of_2(n))
        ctx.save_for_backward(x, gain)
        return y

    @staticmethod
    def backward(ctx, dy):
        x, gain = ctx.saved_tensors
        n = len(gain)
        rows = dy.reshape(-1, n)
        rows = rows if rows.stride(1) == 1 else rows.contiguous()
        sums, locks = x.new_zeros(4, n), torch.zeros(4, dtype=torch.int32, device=x.device)
        scale_backward[(len(rows),)](rows, x, sums, locks, rows.stride(0), n, 4, triton.next_power_of_2(n))
        return dy * gain, sums.sum(0)


def test_scale():
    x, gain = torch.randn(4, 256, device="cuda"), torch.ones(256, device="cuda", requires_grad=True)
    Scale.apply(x, gain).backward(torch.ones_like(x))
    torch.testing.assert_close(gain.grad, x.sum(0))
