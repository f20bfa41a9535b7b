"""The program that was captured."""

import cuda.tile as ct
import numpy as np


@ct.kernel
def scatter_rows(out, rows, slots, WIDTH: ct.Constant[int]):
    slot = ct.load(slots, ct.bid(0), ())
    ct.store(out, (slot, 0), ct.load(rows, (ct.bid(0), 0), (1, WIDTH)))


arrays = np.zeros((8, 16), np.float32), np.ones((3, 16), np.float32), np.array([5, 0, 2], np.int32)
ct.launch(0, (3,), scatter_rows, (*arrays, 16))
