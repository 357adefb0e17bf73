"""The ops in plain NumPy, written from their definitions and not from index maps."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from library import Array

Ints = Sequence[int]


def pad(x: Array, low: Ints, high: Ints, mode: str = "constant", value: Any = None) -> Array:
    if mode != "constant":
        for axis, amounts in enumerate(zip(low, high, strict=True)):
            x = x.take(_padded_indices(x.shape[axis], amounts, mode), axis)
        return x
    y = np.zeros([a + n + b for a, n, b in zip(low, x.shape, high, strict=True)], x.dtype)
    if value is not None:
        y[...] = value
    y[tuple(slice(a, a + n) for a, n in zip(low, x.shape, strict=True))] = x
    return y


def _padded_indices(size: int, amounts: tuple[int, int], mode: Any) -> Array:
    if mode == "wrap":
        # Before 1.25, NumPy does not repeat a padding wider than the array evenly.
        return np.arange(-amounts[0], size + amounts[1]) % max(size, 1)
    indices: Array = np.pad(np.arange(size), amounts, mode) if any(amounts) else np.arange(size)
    return indices


def _widen(x: Array) -> Array:
    return x.astype(np.float32) if x.dtype == np.float16 else x


def unpad(x: Array, low: Ints, high: Ints, mode: str = "constant") -> Array:
    if mode == "constant":
        return strided_slice(x, low, [n - b for n, b in zip(x.shape, high, strict=True)], [1] * x.ndim)
    y = _widen(x)
    for axis, amounts in enumerate(zip(low, high, strict=True)):
        size = y.shape[axis] - sum(amounts)
        parts = np.moveaxis(y, axis, 0)
        sums = np.zeros((size, *parts.shape[1:]), y.dtype)
        np.add.at(sums, _padded_indices(size, amounts, mode), parts)
        y = np.moveaxis(sums, 0, axis)
    return y.astype(x.dtype)


def _phases(block: Ints) -> Iterator[tuple[slice, ...]]:
    """The positions with each offset within a block, in row-major order."""
    for offsets in itertools.product(*map(range, block)):
        yield (slice(None), *(slice(r, None, b) for r, b in zip(offsets, block, strict=True)))


def _spatial(amounts: Ints, rank: int) -> list[int]:
    return [0, *amounts] + [0] * (rank - 1 - len(amounts))


def space_to_batch(x: Array, block: Ints, low: Ints, high: Ints, value: Any = None) -> Array:
    padded = pad(x, _spatial(low, x.ndim), _spatial(high, x.ndim), value=value)
    return np.concatenate([padded[phase] for phase in _phases(block)])


def batch_to_space(x: Array, block: Ints, low: Ints, high: Ints) -> Array:
    batch = x.shape[0] // math.prod(block)
    sizes = [n * b for n, b in itertools.zip_longest(x.shape[1:], block, fillvalue=1)]
    y = np.empty((batch, *sizes), x.dtype)
    for i, phase in enumerate(_phases(block)):
        y[phase] = x[i * batch : (i + 1) * batch]
    return unpad(y, _spatial(low, x.ndim), _spatial(high, x.ndim))


def space_to_depth(x: Array, block: Ints, layout: str = "channels_last", order: str = "dcr") -> Array:
    if layout == "channels_first":
        return np.moveaxis(space_to_depth(np.moveaxis(x, 1, -1), block, order=order), -1, 1)
    y = np.stack([x[phase] for phase in _phases(block)], -2 if order == "dcr" else -1)
    return y.reshape((*y.shape[:-2], y.shape[-2] * y.shape[-1]))


def depth_to_space(x: Array, block: Ints, layout: str = "channels_last", order: str = "dcr") -> Array:
    if layout == "channels_first":
        return np.moveaxis(depth_to_space(np.moveaxis(x, 1, -1), block, order=order), -1, 1)
    volume = math.prod(block)
    depth = x.shape[-1] // volume
    sizes = [n * b for n, b in zip(x.shape[1:-1], block, strict=True)]
    y = np.empty((x.shape[0], *sizes, depth), x.dtype)
    for i, phase in enumerate(_phases(block)):
        y[phase] = x[..., i * depth : (i + 1) * depth] if order == "dcr" else x[..., i::volume]
    return y


class Windows:
    """`padding` is "valid", "same" or a pair of lists."""

    def __init__(self, sizes: Ints, window: Ints, strides: Ints, dilations: Ints, padding: Any) -> None:
        self.window, self.strides, self.dilations = window, strides, dilations
        self.low, self.high, self.counts = [0], [0], []
        for i, (size, taps, stride, rate) in enumerate(zip(sizes, window, strides, dilations, strict=True)):
            span = (taps - 1) * rate + 1
            if padding == "same":
                count = -(-size // stride)
                total = max((count - 1) * stride + span - size, 0)
                low, high = total // 2, total - total // 2
            else:
                low, high = (0, 0) if padding == "valid" else (padding[0][i], padding[1][i])
                count = max((low + size + high - span) // stride + 1, 0)
            self.low.append(low)
            self.high.append(high)
            self.counts.append(count)
        self.low.append(0)
        self.high.append(0)

    def taps(self) -> Iterator[tuple[slice, ...]]:
        """Where each tap of every window is, in the padded tensor."""
        for tap in itertools.product(*map(range, self.window)):
            parts = zip(tap, self.dilations, self.counts, self.strides, strict=True)
            yield (slice(None), *(slice(k * d, k * d + n * s, s) for k, d, n, s in parts))

    def views(self, x: Array, value: Any = None) -> list[Array]:
        padded = pad(x, self.low, self.high, value=value)
        return [padded[tap] for tap in self.taps()]


def extract_patches(
    x: Array, value: Any = None, layout: str = "channels_last", order: str = "dcr", **geometry: Any
) -> Array:
    if layout == "channels_first":
        return np.moveaxis(extract_patches(np.moveaxis(x, 1, -1), value, order=order, **geometry), -1, 1)
    y = np.stack(Windows(x.shape[1:-1], **geometry).views(x, value), -2 if order == "dcr" else -1)
    return y.reshape((*y.shape[:-2], y.shape[-2] * y.shape[-1]))


def accumulate_patches(
    x: Array, sizes: Ints, layout: str = "channels_last", order: str = "dcr", **geometry: Any
) -> Array:
    if layout == "channels_first":
        return np.moveaxis(accumulate_patches(np.moveaxis(x, 1, -1), sizes, order=order, **geometry), -1, 1)
    windows = Windows(sizes, **geometry)
    depth = x.shape[-1] // math.prod(windows.window)
    zeros = pad(_widen(np.zeros((x.shape[0], *sizes, depth), x.dtype)), windows.low, windows.high)
    taps = list(windows.taps())

    def add_taps(indices: Array) -> Array:
        """The sum along the last dimension of `indices`, of the sums along the others."""
        sums = np.zeros_like(zeros)
        for part in np.moveaxis(indices, -1, 0):
            if part.ndim != 0:
                sums += add_taps(part)
            else:
                sums[taps[part]] += (
                    x[..., part * depth : (part + 1) * depth] if order == "dcr" else x[..., part :: len(taps)]
                )
        return sums

    sums = add_taps(np.arange(len(taps)).reshape(windows.window or 1))
    return unpad(sums, windows.low, windows.high).astype(x.dtype)


def conv(x: Array, weights: Array, depthwise: bool = False, **geometry: Any) -> Array:
    views = Windows(x.shape[1:-1], weights.shape[:-2], **geometry).views(x)
    taps = zip(views, weights.reshape(-1, *weights.shape[-2:]), strict=True)
    if not depthwise:
        return np.asarray(sum(view @ tap for view, tap in taps))
    y = np.asarray(sum(view[..., None] * tap for view, tap in taps))
    return y.reshape((*y.shape[:-2], y.shape[-2] * y.shape[-1]))


def max_pool(x: Array, window: Ints, strides: Ints, padding: str) -> Array:
    windows = Windows(x.shape[1:-1], window, strides, [1] * len(window), padding)
    return np.asarray(np.max(windows.views(x, -np.inf), 0))


def avg_pool(x: Array, window: Ints, strides: Ints, padding: str) -> Array:
    windows = Windows(x.shape[1:-1], window, strides, [1] * len(window), padding)
    return np.asarray(np.sum(windows.views(x), 0) / np.sum(windows.views(np.ones_like(x)), 0))


def transpose(x: Array, order: Ints) -> Array:
    return x.transpose(order)


def reshape(x: Array, shape: Ints) -> Array:
    return x.reshape(shape)


def strided_slice(x: Array, begin: Ints, end: Ints, strides: Ints) -> Array:
    return np.asarray(x[tuple(map(slice, begin, end, strides))])


def concat(x: Array, axis: int, branches: Sequence[Sequence[tuple[str, dict[str, Any]]]]) -> Array:
    return np.concatenate([apply(x, steps) for steps in branches], axis)


def flip(x: Array, axis: int) -> Array:
    return np.flip(x, axis)


def repeat(x: Array, axis: int, count: int) -> Array:
    return np.repeat(x, count, axis)


def dilate(x: Array, axis: int, count: int) -> Array:
    """Puts `count - 1` zeros after each element."""
    y = np.zeros([n * count if i == axis else n for i, n in enumerate(x.shape)], x.dtype)
    y[(*[slice(None)] * axis, slice(None, None, count))] = x
    return y


def overwrite(x: Array, steps: Sequence[tuple[str, dict[str, Any]]]) -> Array:
    """Replaces the leading corner of `x` by the result of `steps`."""
    y, part = x.copy(), apply(x, steps)
    y[tuple(map(slice, part.shape))] = part
    return y


def relu(x: Array) -> Array:
    return np.asarray(np.where(x > 0, x, np.zeros((), x.dtype)))


def add(x: Array, other: Array) -> Array:
    return np.asarray(x + other)


def multiply(x: Array, other: Array) -> Array:
    return np.asarray(x * other)


def cast(x: Array, dtype: str) -> Array:
    return x.astype(dtype)


def residual(x: Array, steps: Sequence[tuple[str, dict[str, Any]]]) -> Array:
    return add(x, apply(x, steps))


def apply(x: Array, steps: Sequence[tuple[str, dict[str, Any]]]) -> Array:
    for name, parameters in steps:
        x = globals()[name](x, **parameters)
    return x


def is_same(actual: Array, expected: Array) -> bool:
    """Bits must agree, except that the sign of a computed zero is free."""
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        return False
    if actual.tobytes() == expected.tobytes():
        return True
    is_computed = actual.dtype.kind in "fc" and np.array_equal(expected, np.round(expected))
    return is_computed and np.array_equal(actual, expected)
