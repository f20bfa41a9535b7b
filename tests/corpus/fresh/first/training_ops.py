"""Norms, losses, quantisation and optimisers."""

import cuda.tile as ct
from common import ACQUIRE, RELEASE, ZERO, lanes, wait_for
from exporter import FLOAT, INT, export, f8, f16, f32, i32, list_of


@export(x=f16(2), residual=f32(2), weight=f32(1), workers=INT, eps=FLOAT, T=32)
def add_rms_norm_in_place(x, residual, weight, workers, eps, T):
    """Adds to the residual stream and overwrites the input with its RMS norm, in two passes."""
    tiles = ct.cdiv(x.shape[1], T)
    for row in range(ct.bid(0), x.shape[0], ct.num_blocks(0)):
        squares = ct.zeros((1, T), ct.float32)
        for j in range(tiles):
            total = ct.load(residual, (row, j), (1, T), padding_mode=ZERO)
            total = total + ct.load(x, (row, j), (1, T), padding_mode=ZERO)
            ct.store(residual, (row, j), total)
            squares = squares + total * total
        scale = ct.rsqrt(ct.sum(squares) / x.shape[1] + eps)
        for j in range(tiles):
            normed = ct.load(residual, (row, j), (1, T)) * scale * ct.load(weight, (j,), (T,))[None, :]
            ct.store(x, (row, j), normed.astype(ct.float16))


@export(x=f32(2), dy=f32(2), weight=f32(1), rstd=f32(1), dx=f32(2), dw_parts=f32(1), workers=INT, T=32)
def rms_norm_backward(x, dy, weight, rstd, dx, dw_parts, workers, T):
    """RMS norm backward, with a run of rows and a row of a flat weight-gradient workspace for each block."""
    pid, width = ct.bid(0), x.shape[1]
    share = ct.cdiv(x.shape[0], workers)
    columns = lanes(T)
    w = ct.gather(weight, columns)
    dw = ct.zeros((T,), ct.float32)
    for row in range(pid * share, min(x.shape[0], (pid + 1) * share)):
        scale = ct.gather(rstd, row)
        normed, grad = ct.gather(x, (row, columns)) * scale, ct.gather(dy, (row, columns))
        ct.scatter(dx, (row, columns), (grad * w - normed * ct.sum(grad * w * normed) / width) * scale)
        dw = dw + grad * normed
    ct.scatter(dw_parts, pid * width + columns, dw, mask=columns < width)


@export(x=f32(2), dy=f32(2), weight=f32(1), rstd=f32(1), dx=f32(2), dw_parts=f32(1), workers=INT, T=32)
def rms_norm_backward_unmasked_workspace(x, dy, weight, rstd, dx, dw_parts, workers, T):
    """RMS norm backward that relies on the bounds check of a flat workspace."""
    pid, width = ct.bid(0), x.shape[1]
    share = ct.cdiv(x.shape[0], workers)
    columns = lanes(T)
    w = ct.gather(weight, columns)
    dw = ct.zeros((T,), ct.float32)
    for row in range(pid * share, min(x.shape[0], (pid + 1) * share)):
        scale = ct.gather(rstd, row)
        normed, grad = ct.gather(x, (row, columns)) * scale, ct.gather(dy, (row, columns))
        ct.scatter(dx, (row, columns), (grad * w - normed * ct.sum(grad * w * normed) / width) * scale)
        dw = dw + grad * normed
    ct.scatter(dw_parts, pid * width + columns, dw)


@export(x=f32(3), gamma=f32(1), y=f32(3), moments=f32(1), groups=INT, eps=FLOAT, T=16)
def group_norm_silu(x, gamma, y, moments, groups, eps, T):
    """Group norm and SiLU over channel-major images, which saves the mean and scale of each group."""
    pid = ct.bid(0)
    image, width = pid // groups, x.shape[1] // groups
    first, tiles = pid % groups * width, ct.cdiv(x.shape[2], T)
    sums, squares = ct.zeros((1, 1, T), ct.float32), ct.zeros((1, 1, T), ct.float32)
    for channel in range(first, first + width):
        for j in range(tiles):
            value = ct.load(x, (image, channel, j), (1, 1, T), padding_mode=ZERO)
            sums, squares = sums + value, squares + value * value
    mean = ct.sum(sums) / (width * x.shape[2])
    scale = ct.rsqrt(ct.sum(squares) / (width * x.shape[2]) - mean * mean + eps)
    ct.scatter(moments, 2 * pid, mean)
    ct.scatter(moments, 2 * pid + 1, scale)
    for channel in range(first, first + width):
        for j in range(tiles):
            value = (ct.load(x, (image, channel, j), (1, 1, T)) - mean) * scale * ct.gather(gamma, channel)
            ct.store(y, (image, channel, j), value / (1.0 + ct.exp(-value)))


@export(logits=f32(2), labels=i32(1), loss=f32(1), T=32)
def cross_entropy_in_place(logits, labels, loss, T):
    """Cross entropy that overwrites the logits with their gradient."""
    row = ct.bid(0)
    label, tiles = ct.gather(labels, row), ct.cdiv(logits.shape[1], T)
    if label == -100:
        for j in range(tiles):
            ct.store(logits, (row, j), ct.zeros((1, T), ct.float32))
        ct.scatter(loss, row, 0.0)
        return
    top, total = ct.full((1, 1), -1e30, ct.float32), ct.zeros((1, 1), ct.float32)
    for j in range(tiles):
        z = ct.load(logits, (row, j), (1, T), padding_mode=ct.PaddingMode.NEG_INF)
        new_top = ct.maximum(top, ct.max(z))
        total = total * ct.exp(top - new_top) + ct.sum(ct.exp(z - new_top))
        top = new_top
    lse = top + ct.log(total)
    ct.scatter(loss, row, lse.item() - ct.gather(logits, (row, label)))
    for j in range(tiles):
        ct.store(logits, (row, j), ct.exp(ct.load(logits, (row, j), (1, T)) - lse))
    ct.scatter(logits, (row, label), ct.gather(logits, (row, label)) - 1.0)


@export(x=f32(2), y=f8(2), scales=f32(1), T=32)
def quantise_swizzled_scales(x, y, scales, T):
    """Block-scaled FP8 quantisation, with the scales interleaved in atoms of 128 rows by 4 groups."""
    row, group = ct.bid(0), ct.bid(1)
    value = ct.load(x, (row, group), (1, T), padding_mode=ZERO)
    scale = ct.exp2(ct.ceil(ct.log2(ct.maximum(ct.max(ct.abs(value)), 1e-10) / 448.0)))
    ct.store(y, (row, group), (value / scale).astype(ct.float8_e4m3fn))
    atom = row // 128 * ct.cdiv(ct.num_blocks(1), 4) + group // 4
    ct.scatter(scales, atom * 512 + row % 32 * 16 + row % 128 // 32 * 4 + group % 4, scale)


@export(w=f32(2), packed=i32(2), scale_and_zero=f32(2), GROUP=32, T=16)
def pack_int4_weights(w, packed, scale_and_zero, GROUP, T):
    """Asymmetric 4-bit quantisation by groups, with eight rows to a word."""
    group, n = ct.bid(0), ct.bid(1)
    value = ct.load(w, (group, n), (GROUP, T), padding_mode=ZERO)
    low = ct.min(value, 0)
    scale = ct.maximum((ct.max(value, 0) - low) / 15.0, 1e-8)
    codes = ((value - low[None, :]) / scale[None, :] + 0.5).astype(ct.int32).reshape((GROUP // 8, 8, T))
    ct.store(packed, (group, n), ct.sum(codes << (4 * lanes(8))[None, :, None], 1))
    columns = n * T + lanes(T)
    ct.scatter(scale_and_zero, (group, 2 * columns), scale)
    ct.scatter(scale_and_zero, (group, 2 * columns + 1), low)


@export(
    weights=list_of(f32(1)),
    grads=list_of(f32(1)),
    means=list_of(f32(1)),
    squares=list_of(f32(1)),
    tensor_of=i32(1),
    chunk_of=i32(1),
    tiles_per_chunk=INT,
    rate=FLOAT,
    decay=FLOAT,
    T=32,
)
def multi_tensor_adamw(weights, grads, means, squares, tensor_of, chunk_of, tiles_per_chunk, rate, decay, T):
    """AdamW over lists of tensors, driven by a table of chunks."""
    t, chunk = ct.gather(tensor_of, ct.bid(0)), ct.gather(chunk_of, ct.bid(0))
    w, g, m, v = weights[t], grads[t], means[t], squares[t]
    first = chunk * tiles_per_chunk
    for j in range(first, min(first + tiles_per_chunk, ct.cdiv(w.shape[0], T))):
        grad = ct.load(g, (j,), (T,))
        mean = 0.9 * ct.load(m, (j,), (T,)) + 0.1 * grad
        square = 0.99 * ct.load(v, (j,), (T,)) + 0.01 * grad * grad
        ct.store(m, (j,), mean)
        ct.store(v, (j,), square)
        ct.store(w, (j,), ct.load(w, (j,), (T,)) * (1.0 - rate * decay) - rate * mean / (ct.sqrt(square) + 1e-8))


@export(
    weights=list_of(f32(1)),
    grads=list_of(f32(1)),
    means=list_of(f32(1)),
    squares=list_of(f32(1)),
    tensor_of=i32(1),
    chunk_of=i32(1),
    tiles_per_chunk=INT,
    rate=FLOAT,
    decay=FLOAT,
    T=32,
)
def multi_tensor_adamw_unscaled_chunk(
    weights,
    grads,
    means,
    squares,
    tensor_of,
    chunk_of,
    tiles_per_chunk,
    rate,
    decay,
    T,
):
    """AdamW over lists that forgets to scale the chunk number."""
    t, chunk = ct.gather(tensor_of, ct.bid(0)), ct.gather(chunk_of, ct.bid(0))
    w, g, m, v = weights[t], grads[t], means[t], squares[t]
    first = chunk
    for j in range(first, min(first + tiles_per_chunk, ct.cdiv(w.shape[0], T))):
        grad = ct.load(g, (j,), (T,))
        mean = 0.9 * ct.load(m, (j,), (T,)) + 0.1 * grad
        square = 0.99 * ct.load(v, (j,), (T,)) + 0.01 * grad * grad
        ct.store(m, (j,), mean)
        ct.store(v, (j,), square)
        ct.store(w, (j,), ct.load(w, (j,), (T,)) * (1.0 - rate * decay) - rate * mean / (ct.sqrt(square) + 1e-8))


@export(x=f32(2), dy=f32(2), weight=f32(1), rstd=f32(1), dx=f32(2), dw=f32(2), db=f32(2), locks=i32(1), T=32)
def layer_norm_backward_locked(x, dy, weight, rstd, dx, dw, db, locks, T):
    """Layer norm backward that sums weight gradients in locked buckets, whose use counts follow the locks."""
    row, width, buckets = ct.bid(0), x.shape[1], dw.shape[0]
    value = ct.load(x, (row, 0), (1, T), padding_mode=ZERO)
    grad = ct.load(dy, (row, 0), (1, T), padding_mode=ZERO)
    scale = ct.gather(rstd, row)
    normed = ct.where(lanes(T)[None, :] < width, (value - ct.sum(value) / width) * scale, 0.0)
    scaled = grad * ct.gather(weight, lanes(T))[None, :]
    ct.store(dx, (row, 0), (scaled - (normed * ct.sum(normed * scaled) + ct.sum(scaled)) / width) * scale)
    bucket = row % buckets
    weight_grad, bias_grad = grad * normed, grad
    while ct.atomic_cas(locks, bucket, 0, 1, memory_order=ACQUIRE) != 0:
        pass
    if ct.gather(locks, buckets + bucket) == 0:
        ct.scatter(locks, buckets + bucket, 1)
    else:
        weight_grad = weight_grad + ct.load(dw, (bucket, 0), (1, T))
        bias_grad = bias_grad + ct.load(db, (bucket, 0), (1, T))
    ct.store(dw, (bucket, 0), weight_grad)
    ct.store(db, (bucket, 0), bias_grad)
    ct.atomic_xchg(locks, bucket, 0, memory_order=RELEASE)


@export(x=f32(2), dy=f32(2), weight=f32(1), rstd=f32(1), dx=f32(2), dw=f32(2), db=f32(2), locks=i32(1), T=32)
def layer_norm_backward_early_unlock(x, dy, weight, rstd, dx, dw, db, locks, T):
    """Layer norm backward that unlocks before its last store."""
    row, width, buckets = ct.bid(0), x.shape[1], dw.shape[0]
    value = ct.load(x, (row, 0), (1, T), padding_mode=ZERO)
    grad = ct.load(dy, (row, 0), (1, T), padding_mode=ZERO)
    scale = ct.gather(rstd, row)
    normed = ct.where(lanes(T)[None, :] < width, (value - ct.sum(value) / width) * scale, 0.0)
    scaled = grad * ct.gather(weight, lanes(T))[None, :]
    ct.store(dx, (row, 0), (scaled - (normed * ct.sum(normed * scaled) + ct.sum(scaled)) / width) * scale)
    bucket = row % buckets
    weight_grad, bias_grad = grad * normed, grad
    while ct.atomic_cas(locks, bucket, 0, 1, memory_order=ACQUIRE) != 0:
        pass
    if ct.gather(locks, buckets + bucket) == 0:
        ct.scatter(locks, buckets + bucket, 1)
    else:
        weight_grad = weight_grad + ct.load(dw, (bucket, 0), (1, T))
        bias_grad = bias_grad + ct.load(db, (bucket, 0), (1, T))
    ct.store(dw, (bucket, 0), weight_grad)
    ct.atomic_xchg(locks, bucket, 0, memory_order=RELEASE)
    ct.store(db, (bucket, 0), bias_grad)


@export(grad=f32(1), partial=f32(1), barrier=i32(1), norm=f32(1), limit=FLOAT, T=32)
def clip_gradient_norm(grad, partial, barrier, norm, limit, T):
    """Clips a gradient by its global norm in one cooperative launch."""
    pid, blocks = ct.bid(0), ct.num_blocks(0)
    tiles = ct.cdiv(grad.shape[0], T)
    squares = ct.zeros((T,), ct.float32)
    for j in range(pid, tiles, blocks):
        value = ct.load(grad, (j,), (T,), padding_mode=ZERO)
        squares = squares + value * value
    ct.scatter(partial, pid, ct.sum(squares))
    ct.atomic_add(barrier, 0, 1, memory_order=RELEASE)
    wait_for(barrier, 0, blocks)
    length = ct.sqrt(ct.sum(ct.gather(partial, lanes(256))))
    if pid == 0:
        ct.scatter(norm, 0, length)
    if length > limit:
        for j in range(pid, tiles, blocks):
            ct.store(grad, (j,), ct.load(grad, (j,), (T,)) * (limit / length))
