"""A running sum by doubling, between two buffers."""

import cuda.tile as ct
import torch


@ct.kernel
def add_earlier(source, target, hop):
    index = ct.bid(0) * 128 + ct.arange(128, dtype=ct.int32)
    ct.scatter(target, index, ct.gather(source, index) + ct.gather(source, index - hop, mask=index >= hop))


def running_sum(x):
    x, spare, hop = x.clone(), torch.empty_like(x), 1
    while hop < len(x):
        ct.launch(0, (ct.cdiv(len(x), 128),), add_earlier, (x, spare, hop))
        x, spare = spare, x
        hop *= 2
    return x


def test_running_sum():
    assert running_sum(torch.ones(128))[-1] == 128
