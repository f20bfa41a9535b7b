"""What each kernel in kernels/ must compute, on whole arrays in f64.

A formula has its kernel's name, takes the arguments of a launch, and returns the final contents of
the arrays that change. SCRATCH stands for contents that are not specified.
"""

import numpy as np
from narrow import from_nvfp4, to_bf16, to_f8, to_nvfp4

SCRATCH = object()
NO_KEY = -1e30  # log sum exp(score) of a split that has no key
FORMULAS = {}


def formula(*aliases):
    def register(function):
        FORMULAS.update(dict.fromkeys(aliases or [function.__name__], function))
        return function

    return register


def updated(array, index, values):
    result = array.copy()
    result[index] = values
    return result


def gelu_of(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def silu_of(x):
    return x * (1 + np.tanh(x / 2)) / 2


def softmax_of(x, axis=-1):
    return np.exp(x - np.logaddexp.reduce(x, axis, keepdims=True))


def rms_of(x, gain, eps):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps) * gain


# Pointwise


@formula()
def vector_add(a):
    return {"out": a.x + a.y}


@formula("axpy", "triton_axpy")
def axpy(a):
    return {"y": a.y + a.alpha * a.x}


@formula()
def hamming_distance(a):
    return {"out": np.bitwise_count((a.left ^ a.right).astype(np.uint32))}


@formula()
def scale(a):
    return {"x": updated(a.x, slice(a.count), a.x[: a.count] * a.factor)}


@formula()
def silu_mul(a):
    return {"out": silu_of(a.gate) * a.up}


@formula()
def gelu(a):
    return {"out": gelu_of(a.x)}


@formula()
def residual_add(a):
    return {"residual": a.residual + a.x}


@formula("transpose", "triton_transpose")
def transpose(a):
    return {"out": a.x.T}


@formula("convert_f32_f16", "convert_f16_f32")
def convert(a):
    return {"out": a.x.astype(np.float16)}


@formula()
def convert_f32_bf16(a):
    return {"out": to_bf16(a.x)}


@formula()
def convert_f32_f8(a):
    return {"out": to_f8(a.x / a.step)}


# Norms


@formula("rmsnorm", "rmsnorm_persistent")
def rmsnorm(a):
    return {"out": rms_of(a.x, a.gain, a.eps)}


@formula()
def add_rmsnorm(a):
    return {"residual": a.residual + a.x, "out": rms_of(a.residual + a.x, a.gain, a.eps)}


@formula()
def qk_norm(a):
    heads = a.qkv.reshape(len(a.qkv), -1, len(a.q_gain)).copy()
    for part, gain in (slice(a.q_heads), a.q_gain), (slice(a.q_heads, a.grid[1]), a.k_gain):
        heads[:, part] = rms_of(heads[:, part], gain, a.eps)
    return {"qkv": heads.reshape(a.qkv.shape)}


@formula("layernorm", "triton_layernorm")
def layernorm(a):
    means, rstds = a.x.mean(1), 1 / np.sqrt(a.x.var(1) + a.eps)
    out = (a.x - means[:, None]) * rstds[:, None] * a.gain + a.bias
    return {"out": out, "means": means, "rstds": rstds}


@formula("layernorm_backward", "triton_layernorm_backward")
def layernorm_backward(a):
    normal = (a.x - a.means[:, None]) * a.rstds[:, None]
    width = len(a.gain)
    jacobians = np.eye(width) - (1 + normal[:, :, None] * normal[:, None, :]) / width
    in_group = np.arange(len(a.x)) % len(a.locks) == np.arange(len(a.locks))[:, None]
    return {
        "dx": np.einsum("rij,rj,r->ri", jacobians, a.dy * a.gain, a.rstds),
        "dgains": a.dgains + in_group @ (a.dy * normal),
        "dbiases": a.dbiases + in_group @ a.dy,
    }


@formula()
def layernorm_backward_sum(a):
    return {"out": a.partials.sum(0)}


# Position and embedding


def turned(x, angles):
    low, high = np.split(x, 2, -1)
    pairs = (low + 1j * high) * np.exp(1j * angles)
    return np.concatenate([pairs.real, pairs.imag], -1)


@formula()
def rope_sequence(a):
    positions = a.start[0] + np.arange(len(a.x))
    return {"out": turned(a.x, positions[:, None, None] * a.frequencies)}


@formula()
def rope_token(a):
    return {"x": turned(a.x.reshape(a.grid[0], -1), a.position[0] * a.frequencies).ravel()}


@formula()
def embedding_lookup(a):
    return {"out": a.table[a.ids]}


@formula()
def embedding_backward(a):
    return {"dtable": a.dtable + (a.ids == np.arange(len(a.dtable))[:, None]) @ a.dy}


# KV cache


def paged(cache, slots, rows):
    live = slots >= 0
    return updated(cache, np.unravel_index(slots[live], cache.shape[:2]), rows[live])


@formula()
def kv_append_sequence(a):
    run = np.s_[:, a.start[0] : a.start[0] + len(a.k)]
    return {
        "k_cache": updated(a.k_cache, run, a.k.swapaxes(0, 1)),
        "v_cache": updated(a.v_cache, run, a.v.swapaxes(0, 1)),
    }


@formula()
def kv_append_token(a):
    return {"cache": updated(a.cache, np.s_[a.lanes, :, a.lengths], a.new)}


@formula()
def kv_paged_scatter(a):
    return {"k_cache": paged(a.k_cache, a.slots, a.k), "v_cache": paged(a.v_cache, a.slots, a.v)}


@formula()
def kv_blocks_gather(a):
    heads, blocks, places, channels = a.pool.shape
    return {"pool": np.reshape(a.blocks, (blocks, places, heads, channels)).transpose(2, 0, 1, 3)}


@formula()
def kv_blocks_scatter(a):
    return {"blocks": [block.ravel() for block in a.pool.transpose(1, 2, 0, 3)]}


@formula()
def kv_blocks_transpose(a):
    shape = a.places, a.heads, a.channels
    return {"targets": [block.reshape(shape).swapaxes(0, 1).ravel() for block in a.sources]}


@formula()
def fused_qkv(a):
    heads = (a.x @ a.weights).reshape(len(a.x), -1, len(a.q_gain))
    q, k, v = np.split(heads, [a.q.shape[1], a.q.shape[1] + a.k_cache.shape[2]], 1)
    return {
        "q": to_f8(rms_of(q, a.q_gain, a.eps) / a.scale),
        "k_cache": paged(a.k_cache, a.slots, to_f8(rms_of(k, a.k_gain, a.eps) / a.scale)),
        "v_cache": paged(a.v_cache, a.slots, to_f8(v / a.scale)),
    }


# Sampling


@formula()
def softmax(a):
    return {"out": softmax_of(a.logits / a.temperature)}


@formula()
def argmax_blocks(a):
    runs = [(first, a.logits[:, first : first + 128]) for first in range(0, a.logits.shape[1], 128)]
    return {
        "peaks": np.stack([run.max(1) for _, run in runs], 1),
        "columns": np.stack([first + run.argmax(1) for first, run in runs], 1),
    }


@formula()
def argmax_merge(a):
    return {"tokens": a.columns[np.arange(len(a.peaks)), a.peaks.argmax(1)]}


# Attention, on (head, position, channel)


def causal_scores(q, k, scale):
    seen = np.tri(q.shape[1], k.shape[1], k.shape[1] - q.shape[1], dtype=bool)
    return np.where(seen, q @ k.swapaxes(1, 2) * scale, -np.inf)


def causal(q, k, v, scale):
    k, v = (np.repeat(x, len(q) // len(x), 0) for x in (k, v))
    return softmax_of(causal_scores(q, k, scale)) @ v


def split_attention(scores, v, splits, tile):
    """Each split takes an equal run of tiles of keys."""
    run = -(-v.shape[1] // (tile * splits)) * tile
    mine = np.arange(v.shape[1]) // run == np.arange(splits)[:, None, None, None]
    scores = np.where(mine, scores, -np.inf)
    logsums = np.maximum(np.logaddexp.reduce(scores, -1), NO_KEY)
    return {"partials": np.exp(scores - logsums[..., None]) @ v, "logsums": logsums}


@formula("attention_prefill", "attention_swizzled", "triton_attention")
def attention(a):
    return {"out": causal(a.q, a.k, a.v, a.scale)}


@formula()
def attention_varlen(a):
    sequences = zip(*(np.split(x, a.starts[1:-1], 1) for x in (a.q, a.k, a.v)), strict=True)
    return {"out": np.concatenate([causal(*each, a.scale) for each in sequences], 1)}


@formula()
def attention_grouped(a):
    q, k, v = (x.reshape(len(x), -1, 32).swapaxes(0, 1) for x in (a.q, a.k, a.v))
    return {"out": causal(q, k, v, a.scale).swapaxes(0, 1).reshape(a.q.shape)}


@formula()
def attention_head_major(a):
    length = a.start[0] + a.q.shape[1]
    return {"out": causal(a.q, a.k_cache[:, :length], a.v_cache[:, :length], a.scale)}


@formula()
def attention_splitk(a):
    return split_attention(causal_scores(a.q, a.k, a.scale), a.v, len(a.partials), 32)


@formula()
def attention_decode(a):
    k, v = a.k_cache[:, : a.length[0]], a.v_cache[:, : a.length[0]]
    return split_attention(a.q @ k.swapaxes(1, 2) * a.scale, v, len(a.partials), 16)


@formula("attention_splitk_merge", "attention_decode_merge")
def attention_merge(a):
    return {"out": (softmax_of(a.logsums, 0)[..., None] * a.partials).sum(0)}


# Mixture of experts


def expert_products(a):
    owners = np.repeat(np.arange(len(a.w_codes)), np.diff(a.offsets))
    weights = from_nvfp4(a.w_codes, a.w_scales)[owners]
    return np.einsum("roi,ri->ro", weights, from_nvfp4(a.codes, a.scales))


@formula()
def moe_route_pairwise(a):
    experts = np.argsort(-a.logits, 1, kind="stable")[:, :2]
    return {"experts": experts, "gates": softmax_of(np.take_along_axis(a.logits, experts, 1))}


@formula()
def moe_route_histogram(a):
    order = np.argsort(a.experts, None, kind="stable")
    return {
        "rows": np.argsort(order).reshape(a.experts.shape),
        "offsets": np.searchsorted(a.experts.ravel()[order], np.arange(len(a.offsets))),
    }


@formula()
def moe_quantize(a):
    codes, scales = to_nvfp4(a.x)
    return {
        "codes": updated(a.codes, a.rows, codes[:, None]),
        "scales": updated(a.scales, a.rows, scales[:, None]),
    }


@formula()
def moe_quantize_weights(a):
    return dict(zip(("codes", "scales"), to_nvfp4(a.weights), strict=True))


@formula()
def moe_fc1(a):
    pairs = expert_products(a)
    codes, scales = to_nvfp4(silu_of(pairs[:, ::2]) * pairs[:, 1::2])
    return {"out_codes": codes, "out_scales": scales}


@formula()
def moe_fc2(a):
    return {"out": expert_products(a)}


@formula()
def moe_finalize(a):
    return {"out": np.einsum("tp,tph->th", a.gates, a.y[a.rows])}


# GEMM


@formula("gemm_tiled", "gemm_swizzled", "gemm_persistent", "gemm_batched")
def gemm(a):
    return {"c": a.a @ a.b}


@formula("gemm_bias_gelu", "triton_gemm_bias_gelu")
def gemm_bias_gelu(a):
    return {"c": gelu_of(a.a @ a.b + a.bias)}


@formula()
def gemm_list(a):
    return {"c": [left @ right for left, right in zip(a.a, a.b, strict=True)]}


@formula()
def gemm_grouped(a):
    pairs = zip(a.lefts, a.rights, strict=True)
    return {"cs": [(x.reshape(-1, a.depth) @ y.reshape(a.depth, -1)).ravel() for x, y in pairs]}


@formula()
def gemm_splitk_partials(a):
    owners = np.arange(len(a.b)) // 32 % len(a.partials)
    return {"partials": np.stack([a.a * (owners == s) @ a.b for s in range(len(a.partials))])}


@formula()
def gemm_splitk_sum(a):
    return {"c": a.partials.sum(0)}


@formula()
def gemm_splitk_atomic(a):
    return {"c": a.c + a.a @ a.b}


@formula()
def gemm_splitk_semaphore(a):
    return {"c": a.a @ a.b, "turns": np.full_like(a.turns, a.grid[2])}


@formula()
def gemm_stream_k(a):
    return {"c": a.a @ a.b, "partials": SCRATCH, "ready": SCRATCH}


# Triton, where no kernel above has the same formula


@formula()
def triton_softmax(a):
    return {"out": softmax_of(a.logits[:, : a.width])}


@formula()
def triton_cross_entropy(a):
    weights, is_label = softmax_of(a.logits), np.arange(a.width) == a.labels[:, None]
    return {"losses": -np.log(weights[is_label]), "logits": weights - is_label}


@formula()
def triton_cumsum(a):
    return {"out": a.x.cumsum(1)}


@formula()
def triton_matmul(a):
    return {"c": a.a @ a.b}


@formula()
def triton_matmul_splitk(a):
    return {"c": a.c + a.a @ a.b}


@formula()
def triton_rope(a):
    low, high = np.split(a.x, 2, -1)
    pairs = (low + 1j * high) * (a.cos + 1j * a.sin)[:, None]
    return {"x": np.concatenate([pairs.real, pairs.imag], -1)}


@formula()
def triton_kv_scatter(a):
    return {"cache": updated(a.cache, a.slots[a.slots >= 0], a.new[a.slots >= 0])}


# Launches that overlap


@formula()
def decode_norm(a):
    return {"hidden": rms_of(a.x, a.gain, a.eps)}


@formula()
def decode_projection(a):
    return {"out": a.hidden @ a.weights}


@formula()
def logits_shard(a):
    columns = np.s_[:, a.start : a.start + a.weights.shape[1]]
    return {"logits": updated(a.logits, columns, a.hidden @ a.weights)}


# CUDA Tile C++


@formula()
def cpp_softmax(a):
    return {"out": softmax_of(a.logits)}


@formula()
def cpp_matmul(a):
    return {"c": a.a @ a.b}


@formula()
def cpp_interleave(a):
    return {"out": np.concatenate([a.planes[:, ::2], a.planes[:, 1::2]], 1)}


@formula()
def cpp_histogram(a):
    return {"counts": a.counts + (a.ids[:, None] == np.arange(a.experts)).sum(0)}
