"""The narrow float formats, from their definitions."""

import numpy as np

F4 = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])
F4_MAX, F8_MAX, F8_SMALLEST = 6, 448, 2.0**-9


def spacing(x, fraction_bits, lowest_exponent):
    exponent = np.floor(np.log2(np.maximum(np.abs(x), 2.0**lowest_exponent)))
    return 2.0 ** (exponent - fraction_bits)


def nearest(x, fraction_bits, lowest_exponent):
    step = spacing(x, fraction_bits, lowest_exponent)
    return np.rint(x / step) * step


def to_bf16(x):
    return nearest(x, 7, -126)


def to_f8(x):
    return nearest(np.clip(x, -F8_MAX, F8_MAX), 3, -6)


def from_nvfp4(codes, scales):
    nibbles = np.stack([codes & 15, codes >> 4 & 15], -1).reshape(*codes.shape[:-1], -1)
    return np.where(nibbles & 8, -1, 1) * F4[nibbles & 7] * np.repeat(scales, 16, -1)


def to_nvfp4(x):
    """The codes and the scales."""
    groups = x.reshape(*x.shape[:-1], -1, 16)
    scales = to_f8(np.maximum(np.abs(groups).max(-1) / F4_MAX, F8_SMALLEST))
    values = nearest(np.clip(groups / scales[..., None], -F4_MAX, F4_MAX), 1, 0).reshape(x.shape)
    nibbles = np.searchsorted(F4, np.abs(values)) + 8 * np.signbit(values)
    return nibbles[..., ::2] + 16 * nibbles[..., 1::2], scales
