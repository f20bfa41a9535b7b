"""A gated product, registered with PyTorch as an operator."""

import cuda.tile as ct
import torch


@ct.kernel
def gate(x, out, half):
    row, cols = ct.bid(0), ct.bid(1) * 64 + ct.arange(64, dtype=ct.int32)
    ct.scatter(out, (row, cols), ct.gather(x, (row, cols)) * ct.gather(x, (row, cols + half)))


@ct.kernel
def gate_grad(x, dy, dx, half):
    row, cols = ct.bid(0), ct.bid(1) * 64 + ct.arange(64, dtype=ct.int32)
    grad = ct.gather(dy, (row, cols))
    ct.scatter(dx, (row, cols), grad * ct.gather(x, (row, cols + half)), mask=cols < half)
    ct.scatter(dx, (row, cols + half), grad * ct.gather(x, (row, cols)))


@torch.library.custom_op(f"{__name__}::gated", mutates_args=())
def gated(x: torch.Tensor) -> torch.Tensor:
    half, odd = divmod(x.shape[1], 2)
    assert not odd
    out = x.new_empty(len(x), half)
    ct.launch(0, (len(x), ct.cdiv(half, 64)), gate, (x, out, half))
    return out


def _backward(context, dy):
    (x,) = context.saved_tensors
    dx = torch.empty_like(x)
    ct.launch(0, (len(x), ct.cdiv(dy.shape[1], 64)), gate_grad, (x, dy, dx, dy.shape[1]))
    return dx


gated.register_autograd(_backward, setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs))


def test_gated():
    x = torch.ones(2, 128, requires_grad=True)
    gated(x).backward(torch.ones(2, 64))
    assert x.grad.sum() == 256
