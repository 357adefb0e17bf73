"""Chooses random tensors, and random steps that are valid for them."""

from __future__ import annotations

import functools
import itertools
import math
import random
from typing import Any

import numpy as np

import reference
import workloads
from library import Array
from program import Step

SUMMABLE = ["f2", "f4", "f4", "f8", "i1", "u2", "i4", "i8", "c8"]
MODES = ["constant", "constant", "reflect", "symmetric", "edge", "wrap"]
MAX_ELEMENTS = 200_000


class ProgramGenerator:
    """With `computes`, values are small integers, so that every sum is exact."""

    def __init__(self, seed: str, computes: bool, is_linear: bool = False) -> None:
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(self.random.getrandbits(64))
        self.computes, self.is_linear = computes, is_linear

    def values(self, shape: Any, dtype: Any) -> Array:
        dtype = np.dtype(dtype)
        if self.computes or dtype.kind == "b":
            bounds = (0, 2) if dtype.kind == "b" else (-3, 4)
            return np.array(self.numbers.integers(*bounds, shape)).astype(dtype)
        return np.frombuffer(self.numbers.bytes(math.prod(shape) * dtype.itemsize), dtype).reshape(shape)

    def shape(self) -> list[int]:
        random_source = self.random
        shape = [
            random_source.choice([1, 1, 2, 3, 4, 6, 8])
            for _ in range(random_source.choice([0, 1, 2, 3, 3, 3, 4, 4, 4, 4, 5, 6]))
        ]
        for longest in (random_source.choice([40, 40, 150, 600]), 36):
            if shape and random_source.random() < 0.7:
                shape[random_source.randrange(max(len(shape) - 3, 0), len(shape))] = random_source.randint(
                    1, longest
                )
        if shape and random_source.random() < 0.04:
            shape[random_source.randrange(len(shape))] = 0
        return shape if math.prod(shape) <= MAX_ELEMENTS else self.shape()

    def divisor(self, size: int) -> int:
        return self.random.choice([n for n in range(1, 10) if size % n == 0][-3:])

    def blocks_within(self, size: int, count: int) -> list[int]:
        block: list[int] = []
        for _ in range(count):
            block.append(self.divisor(size // math.prod(block)))
        self.random.shuffle(block)
        return block

    def amount(self, most: int = 5) -> int:
        return self.random.randint(0, max(most, 0)) if self.random.random() < 0.6 else 0

    def fill(self, x: Array) -> dict[str, Any]:
        return (
            {"value": self.values((), x.dtype)} if not self.is_linear and self.random.random() < 0.3 else {}
        )

    def space_to_batch(self, x: Array) -> dict[str, Any]:
        block = [
            self.random.choice([1, 2, 2, 3, 4, 5]) for _ in range(self.random.randint(0, min(x.ndim - 1, 3)))
        ]
        low = [self.amount() for _ in block]
        high = [-(a + n) % b + b * self.amount(1) for a, n, b in zip(low, x.shape[1:], block, strict=False)]
        return {"block": block, "low": low, "high": high, **self.fill(x)}

    def batch_to_space(self, x: Array) -> dict[str, Any]:
        block = self.blocks_within(x.shape[0], self.random.randint(0, min(x.ndim - 1, 3)))
        sizes = [n * b for n, b in zip(x.shape[1:], block, strict=False)]
        return {"block": block, **self.crops(sizes)}

    def crops(self, sizes: Any) -> dict[str, Any]:
        low = [self.amount(min(n // 2, 5)) for n in sizes]
        return {
            "low": low,
            "high": [self.amount(min((n - a + 1) // 2, 5)) for n, a in zip(sizes, low, strict=True)],
        }

    def depth_options(self) -> dict[str, Any]:
        return {
            "layout": self.random.choice(["channels_last", "channels_first"]),
            "order": self.random.choice(["dcr", "crd"]),
        }

    def space_to_depth(self, x: Array) -> dict[str, Any]:
        options = self.depth_options()
        sizes = x.shape[2:] if options["layout"] == "channels_first" else x.shape[1:-1]
        return {"block": [self.divisor(n) for n in sizes], **options}

    def depth_to_space(self, x: Array) -> dict[str, Any]:
        options = self.depth_options()
        channels = x.shape[1 if options["layout"] == "channels_first" else -1]
        return {"block": self.blocks_within(channels, x.ndim - 2), **options}

    @staticmethod
    def widest(mode: str, size: int) -> int:
        return min({"constant": 7, "reflect": size - 1, "symmetric": size}.get(mode, 7 * size), 7)

    def pad(self, x: Array) -> dict[str, Any]:
        mode = self.random.choice(MODES)
        low, high = ([self.amount(self.widest(mode, n)) for n in x.shape] for _ in range(2))
        return {"low": low, "high": high, "mode": mode, **(self.fill(x) if mode == "constant" else {})}

    def unpad(self, x: Array) -> dict[str, Any]:
        mode = self.random.choice(MODES) if self.computes else "constant"
        crops = self.crops(x.shape)
        for i, n in enumerate(x.shape):
            amounts = crops["low"][i], crops["high"][i]
            if max(amounts) > self.widest(mode, n - sum(amounts)):
                crops["low"][i] = crops["high"][i] = 0
        return {**crops, "mode": mode}

    def geometry(self, window: list[int]) -> dict[str, Any]:
        strides, dilations = ([self.random.choice([1, 1, 1, 2, 2, 3, 4]) for _ in window] for _ in range(2))
        explicit = tuple([self.amount(3) for _ in window] for _ in range(2))
        padding = self.random.choice(["same", "same", "valid", explicit])
        return {"window": window, "strides": strides, "dilations": dilations, "padding": padding}

    def patch_options(self, x: Array) -> tuple[dict[str, Any], tuple[int, ...]]:
        """A layout and an order, and the shape of `x` with its channels last."""
        options = self.depth_options()
        return options, np.moveaxis(x, 1, -1).shape if options["layout"] == "channels_first" else x.shape

    def extract_patches(self, x: Array) -> dict[str, Any]:
        options, shape = self.patch_options(x)
        geometry = self.geometry([self.random.choice([1, 2, 3, 3, 5]) for _ in shape[2:]])
        windows = reference.Windows(shape[1:-1], **geometry)
        if 0 in windows.counts or math.prod(windows.window) > 130:
            geometry.update(window=[1] * (x.ndim - 2), padding="same")
        return {**geometry, **options, **self.fill(x)}

    def accumulate_patches(self, x: Array) -> dict[str, Any]:
        options, shape = self.patch_options(x)
        geometry = self.geometry(self.blocks_within(shape[-1], x.ndim - 2))
        sizes = []
        for i, count in enumerate(shape[1:-1]):
            stride, padding = geometry["strides"][i], geometry["padding"]
            span = (geometry["window"][i] - 1) * geometry["dilations"][i] + 1
            added = 0 if isinstance(padding, str) else padding[0][i] + padding[1][i]
            size = (
                (count - 1) * stride
                + self.random.randrange(stride)
                + (1 if padding == "same" else span - added)
            )
            if size < 0:
                return self.accumulate_patches(x)
            sizes.append(size)
        return {"sizes": sizes, **geometry, **options}

    def flip(self, x: Array) -> dict[str, Any]:
        return {"axis": self.random.randrange(x.ndim)}

    def repeat(self, x: Array) -> dict[str, Any]:
        return {"axis": self.random.randrange(x.ndim), "count": self.random.randint(1, 4)}

    dilate = repeat

    def overwrite(self, x: Array) -> dict[str, Any]:
        return {"steps": [("strided_slice", self.strided_slice(x))]}

    def concat(self, x: Array) -> dict[str, Any]:
        """Slices of `x`. Most are one index map together, and some miss that narrowly."""
        axis, other = (self.random.randrange(x.ndim) for _ in range(2))
        size, other_size = x.shape[axis], x.shape[other]
        cut = functools.partial(workloads.slice_along, x.ndim)
        branches: list[list[Step]]
        match self.random.choice(["roll", "border", "phases", "taps", "parts", "parts"]):
            case "roll":
                branches = workloads.roll(x.ndim, axis, self.random.randint(0, size + 1))[1]["branches"]
            case "border":
                skip, width = self.random.randint(0, 1), self.random.randint(1, 3)
                mirror: list[Step] = [("flip", {"axis": axis})] * (self.random.random() < 0.7)
                high = cut(axis, max(size - skip - width, 0), max(size - skip, 0))
                branches = [[cut(axis, skip, skip + width), *mirror], [], [high, *mirror]]
            case "phases":
                blocks = [
                    (dim, self.divisor(x.shape[dim])) for dim in sorted({axis, other}, reverse=axis < other)
                ]
                slices = [[cut(dim, i, workloads.END, block) for i in range(block)] for dim, block in blocks]
                branches = [list(steps) for steps in itertools.product(*slices)]
            case "taps":
                count, stride = self.random.randint(1, min(max(other_size, 1), 5)), self.random.randint(1, 2)
                branches = [[cut(other, i, other_size - count + 1 + i, stride)] for i in range(count)]
            case _:
                edits: list[list[Step]] = [
                    [],
                    [("flip", {"axis": other})],
                    [("repeat", {"axis": axis, "count": 2})],
                ]
                edits += [[("multiply", {"other": self.values((), x.dtype)})]] * self.computes
                ends = (
                    sorted(self.random.randint(0, size) for _ in range(2))
                    for _ in range(self.random.choice([1, 2, 3, 5, 20]))
                )
                branches = [[cut(axis, begin, end), *self.random.choice(edits)] for begin, end in ends]
        if self.random.random() < 0.15:
            self.random.shuffle(branches)
        return {"axis": axis - x.ndim * self.random.randint(0, 1), "branches": branches}

    def transpose(self, x: Array) -> dict[str, Any]:
        return {"order": self.random.sample(range(x.ndim), x.ndim)}

    def reshape(self, x: Array) -> dict[str, Any]:
        kept = self.random.randint(0, x.ndim)
        parts = self.blocks_within(math.prod(x.shape[kept:]), self.random.randint(0, 2))
        parts.insert(
            self.random.randint(0, len(parts)),
            -1 if x.size else math.prod(x.shape[kept:]) // math.prod(parts),
        )
        return {"shape": [*x.shape[:kept], *parts]}

    def strided_slice(self, x: Array) -> dict[str, Any]:
        crops = self.crops(x.shape)
        strides = [self.random.choice([1, 1, 1, 1, 2, 3, -1, -2]) for _ in x.shape]
        ends = [
            (a, n - b) if s > 0 else (-1 - a, b - n - 1)
            for n, a, b, s in zip(x.shape, crops["low"], crops["high"], strides, strict=True)
        ]
        return {"begin": [e[0] for e in ends], "end": [e[1] for e in ends], "strides": strides}

    def add(self, x: Array) -> dict[str, Any]:
        shape = [n if self.random.random() < 0.5 else 1 for n in x.shape[self.random.randint(0, x.ndim) :]]
        return {"other": self.values(shape, x.dtype)}

    multiply = add

    def relu(self, _: Array) -> dict[str, Any]:
        return {}

    def cast(self, _: Array) -> dict[str, Any]:
        return {"dtype": self.random.choice(["f4", "f8", "i4"])}

    def residual(self, x: Array) -> dict[str, Any]:
        padding = self.pad(x)
        return {"steps": [("pad", padding), ("unpad", {"low": padding["high"], "high": padding["low"]})]}

    def step(self, x: Array, in_chain: bool) -> Step:
        names = ["pad", "pad", "unpad"]
        names += ["space_to_batch", "batch_to_space"] * 2 * (x.ndim >= 1)
        names += ["space_to_depth", "depth_to_space", "extract_patches", "extract_patches"] * (x.ndim >= 2)
        names += ["accumulate_patches"] * 2 * (x.ndim >= 2 and self.computes)
        if in_chain:
            names += ["transpose", "reshape", "strided_slice"] * 2
            names += ["concat", "concat", "concat", "dilate", "flip", "overwrite", "repeat"] * (x.ndim >= 1)
            names += ["residual", "multiply"] * self.computes
            names += ["relu"] * (self.computes and x.dtype.kind != "c")
            names += ["add"] * (self.computes and not self.is_linear)
            names += ["cast"] * (self.computes and not self.is_linear and x.dtype.kind != "c")
        name = self.random.choice(names)
        return name, getattr(self, name)(x)

    def chain(self, x: Array, length: int) -> list[Step]:
        steps: list[Step] = []
        while len(steps) < length:
            step = self.step(x, length > 1)
            if steps and self.random.random() < 0.25:
                step = self.undo(steps[-1], x) or step
            y = reference.apply(x, [step])
            if y.size <= max(MAX_ELEMENTS, x.size) and y.ndim <= 7:
                steps.append(step)
                x = y
        return steps

    def undo(self, step: Step, x: Array) -> Step | None:
        """The inverse of `step`, or nearly, which the optimizer must tell apart."""
        name, parameters = step
        parameters = {key: value for key, value in parameters.items() if key not in ("value", "mode")}
        if self.random.random() < 0.3 and "low" in parameters:
            parameters["low"], parameters["high"] = parameters["high"], parameters["low"]
        if self.random.random() < 0.3 and "layout" in parameters:
            parameters["order"] = self.depth_options()["order"]
        words = name.split("_to_")
        inverse = {"pad": "unpad", "unpad": "pad"}.get(name, "_to_".join(reversed(words)))
        return (inverse, parameters) if inverse != name and x.ndim else None

    def layer(self, x: Array, rates: list[int]) -> Step:
        """One layer of a network. Some do not commute with space-to-batch."""
        count, channels = x.ndim - 2, x.shape[-1]
        window = [self.random.choice([1, 2, 3, 3]) for _ in range(count)]
        fits = all(n > (k - 1) * d for n, k, d in zip(x.shape[1:], window, rates, strict=False))
        padding = self.random.choice(["same", "valid"]) if fits else "same"
        kind = self.random.choice(
            ["conv"] * 6 + ["depthwise", "pool", "relu", "bias", "residual", "add", "strided"]
        )
        if kind == "pool" and count == 2:
            padding = padding if set(rates) == {1} else "same"
            return "max_pool", {"window": window, "strides": [1, 1], "padding": padding}
        if kind in ("relu", "add"):
            return kind, getattr(self, kind)(x)
        if kind == "bias":
            return "add", {"other": self.values([channels], x.dtype)}
        depthwise = kind == "depthwise" and count == 2
        outputs = (
            channels if kind == "residual" else self.random.choice([1, 2] if depthwise else [1, 2, 5, 16, 19])
        )
        parameters = {
            "weights": np.sign(self.values([*window, channels, outputs], x.dtype)),
            "strides": [2 if kind == "strided" and set(rates) == {1} else 1] * count,
            "dilations": rates,
            "padding": "same" if kind == "residual" else padding,
            "depthwise": depthwise,
        }
        return ("residual", {"steps": [("conv", parameters)]}) if kind == "residual" else ("conv", parameters)

    def network(self, x: Array, rates: list[int], depth: int) -> list[Step]:
        steps: list[Step] = []
        for _ in range(self.random.randint(1, 3)):
            is_nested = depth == 1 and self.random.random() < 0.15
            added = self.space_to_batch_form(x, depth + 1) if is_nested else [self.layer(x, rates)]
            x = reference.apply(x, added)
            steps += added
        return steps

    def space_to_batch_form(self, x: Array, depth: int = 1) -> list[Step]:
        block = [self.random.choice([1, 2, 2, 3]) for _ in x.shape[2:]]
        low = [self.amount() for _ in block]
        high = [-(a + n) % b + b * self.amount(1) for a, n, b in zip(low, x.shape[1:], block, strict=False)]
        start: Step = ("space_to_batch", {"block": block, "low": low, "high": high})
        inner = self.network(reference.apply(x, [start]), [1] * len(block), depth)
        if self.random.random() < 0.1:
            block = block[::-1]
        sizes = reference.apply(x, [start, *inner]).shape[1:]
        crops = self.crops([n * b for n, b in zip(sizes, block, strict=False)])
        return [start, *inner, ("batch_to_space", {"block": block, **crops})]
