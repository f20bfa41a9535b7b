"""A sum in two launches, the second only for long vectors."""

import cuda.tile as ct
import torch

TILE = 256


@ct.kernel
def partial_kernel(x, partial):
    v = ct.load(x, ct.bid(0), TILE, padding_mode=ct.PaddingMode.ZERO)
    ct.store(partial, ct.bid(0), ct.sum(v, 0, keepdims=True))


@ct.kernel
def final_kernel(partial, out, count):
    total = ct.zeros((TILE,), ct.float32)
    for chunk in range(ct.cdiv(count, TILE)):
        index = chunk * TILE + ct.arange(TILE, dtype=ct.int32)
        total += ct.gather(partial, index, mask=index < count, check_bounds=False)
    ct.store(out, 0, ct.sum(total, 0, keepdims=True))


def total(x):
    x = x.float().ravel()
    blocks = -(-x.numel() // TILE)
    partial = torch.empty(blocks, device=x.device)
    ct.launch(torch.cuda.current_stream(), (blocks,), partial_kernel, (x, partial))
    if blocks <= 64:
        return partial.sum()
    out = torch.empty((1,), device=x.device)
    ct.launch(torch.cuda.current_stream(), (1,), final_kernel, (partial, out, int(blocks)))
    return out[0]


def test_total():
    assert total(torch.ones(4, 512, device="cuda")) == 2048
