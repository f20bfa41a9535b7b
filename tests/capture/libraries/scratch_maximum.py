"""The maximum of 0 and a vector in two launches, through a scratch array of which only the start is used."""

import cuda.tile as ct
import torch

SLOTS = 128


@ct.kernel
def block_maxima(x, scratch):
    v = ct.load(x, (ct.bid(0),), (64,), padding_mode=ct.PaddingMode.NEG_INF)
    ct.store(scratch, (1 + ct.bid(0),), ct.max(v, axis=0, keepdims=True))


@ct.kernel
def final_maximum(scratch, out, count):
    v = ct.where(ct.arange(SLOTS, dtype=ct.int32) < count, ct.load(scratch, (0,), (SLOTS,)), -float("inf"))
    ct.store(out, (0,), ct.max(v, axis=0, keepdims=True))


def maximum(x):
    blocks = ct.cdiv(len(x), 64)
    assert blocks < SLOTS
    scratch, out = x.new_empty(SLOTS), x.new_empty(1)
    scratch[0] = 0
    ct.launch(0, (blocks,), block_maxima, (x, scratch))
    ct.launch(0, (1,), final_maximum, (scratch, out, 1 + blocks))
    return out


def test_maximum():
    x = torch.randn(256, device="cuda")
    assert maximum(x) == x.max().relu()
