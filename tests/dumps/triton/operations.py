"""Writes operations-VERSION.ttir beside itself, with the Triton that is installed.

Each row of `out` is one operation on the rows of `x`. tests/cli/test_triton.py has what they should give.
"""

import re
from pathlib import Path

import triton
import triton.language as tl


@triton.jit
def compose(scale, shift, next_scale, next_shift):
    return scale * next_scale, shift * next_scale + next_shift


@triton.jit(noinline=True)
def clipped(value, limit):
    if value > limit:
        return limit
    return value - 1


@triton.jit
def halved(value):
    if value % 2 != 0:
        return 3 * value + 1
    return value // 2


@triton.jit
def operations(x, out, n):
    lanes = tl.arange(0, 16)
    a, b = tl.load(x + lanes), tl.load(x + 16 + lanes, mask=lanes < n, other=7)
    ua, ub = a.to(tl.uint32), b.to(tl.uint32)
    rows = out + lanes
    tl.store(rows + 0 * 16, a // b - a % b * 1000)
    tl.store(rows + 1 * 16, ua // ub - ua % ub)
    tl.store(rows + 2 * 16, (a >> 3) - (ua >> 5).to(tl.int32) + (a << 28))
    tl.store(rows + 3 * 16, tl.minimum(a, b) - tl.maximum(ua, ub).to(tl.int32))
    tl.store(rows + 4 * 16, tl.where(a < b, 1, 0) + 2 * (ua <= ub) + 4 * (ua > ub) + 8 * (a >= b))
    tl.store(rows + 5 * 16, a.to(tl.int8).to(tl.int32) * 1000 + a.to(tl.uint8).to(tl.int32))
    tl.store(rows + 6 * 16, tl.umulhi(ua, ub))
    tl.store(rows + 7 * 16, tl.clamp(a.to(tl.float32) / 4, -9.5, 30.5).to(tl.int32))
    tl.store(rows + 8 * 16, tl.associative_scan((b, a), 0, compose)[1])
    tl.store(rows + 9 * 16, tl.associative_scan((b, a), 0, compose, reverse=True)[1])
    tl.store(rows + 10 * 16, tl.argmax(a, 0) * 100 + tl.argmin(b, 0) + tl.arange(16, 32))
    tl.store(rows + 11 * 16, tl.reshape(tl.permute(tl.reshape(a, (2, 2, 4)), (2, 0, 1)), (16,)))
    even, odd = tl.split(tl.reshape(a, (8, 2)))
    tl.store(rows + 12 * 16, tl.reshape(tl.join(odd, even * 2), (16,)))
    tl.store(rows + 13 * 16, tl.gather(a, b & 15, 0) + tl.histogram(a & 15, 16) * 1000)
    steps, value = 0, n
    while value != 1:
        steps, value = steps + 1, halved(value)
    for k in range(n, 0, -3):
        steps += clipped(k, 8) * 100
    tl.store(rows + 14 * 16, steps)
    window = tl.make_tensor_descriptor(x, [3, 4], [8, 1], [4, 4])
    tl.store(rows + 15 * 16, tl.reshape(window.load([-1, 0]) + window.load([2, 0]), (16,)))
    tl.debug_barrier()
    tl.atomic_max(rows, b, mask=a > 0)
    tl.atomic_cas(rows + 16, (ua // ub - ua % ub).to(tl.int32) + lanes % 2, b)
    if n > 5:
        if n == 7:
            return
        tl.store(rows + 16 * 16, 1)
    tl.store(rows + 17 * 16, 2)


if __name__ == "__main__":
    source = triton.compiler.ASTSource(operations, {"x": "*i32", "out": "*i32", "n": "i32"})
    text = triton.compile(source, target=triton.backends.compiler.GPUTarget("cuda", 90, 32)).asm["ttir"]
    text = re.sub(r'"/[^"]*/(tests/dumps/|triton/language/)', r'"\1', text)
    Path(__file__).with_name(f"operations-{triton.__version__}.ttir").write_text(text)
