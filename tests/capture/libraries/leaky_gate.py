"""A leaky ReLU, with its gradient."""

import cuda.tile as ct
import torch

TILE = 128


@ct.kernel
def gate_kernel(x, values, out):
    at = (ct.bid(0), ct.bid(1) * TILE + ct.arange(TILE, dtype=ct.int32))
    ct.scatter(out, at, ct.gather(values, at) * ct.where(ct.gather(x, at) > 0, 1.0, 0.1))


def _gate(x, values, out):
    rows, cols = x.shape
    assert cols <= 1 << 20
    ct.launch(torch.cuda.current_stream(), (rows, ct.cdiv(cols, TILE)), gate_kernel, (x, values, out))
    return out


class LeakyGate(torch.autograd.Function):
    @staticmethod
    def forward(x):
        return _gate(x, x.clone(), torch.empty_like(x))

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.save_for_backward(*inputs)

    @staticmethod
    def backward(ctx, dy):
        return _gate(*ctx.saved_tensors, dy, torch.empty_like(dy))


def leaky_gate(x):
    return LeakyGate.apply(x)


def test_gate():
    x = torch.randn(8, 256, device="cuda", requires_grad=True)
    leaky_gate(x).backward(torch.ones_like(x))
    assert torch.equal(x.grad == 1, x > 0)
