"""What the benchmark times: real layers and layout changes, three networks, and a random sweep."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np

import reference
from library import Array
from program import Program, Step

# As the end of a slice, past any size.
END = 2**31 - 1


@dataclass
class Workload:
    name: str
    dtype: str
    shape: list[int]
    steps: list[Step]
    unknown: tuple[int, ...] = ()

    def make_input(self) -> Array:
        period = np.random.default_rng(0).integers(-8, 9, 65521).astype(self.dtype)
        return np.resize(period, self.shape)

    def make_program(self) -> Program:
        program = Program()
        program.add_chain(self.make_input(), self.steps, self.unknown)
        return program


def to_batch(block: list[int], low: list[int], high: list[int]) -> Step:
    return "space_to_batch", {"block": block, "low": low, "high": high}


def from_batch(block: list[int], high: list[int]) -> Step:
    return "batch_to_space", {"block": block, "low": [0] * len(block), "high": high}


def depth(name: str, block: int, **options: str) -> Step:
    return name, {"block": [block, block], **options}


def pad(amounts: list[int], mode: str = "constant") -> Step:
    return "pad", {"low": amounts, "high": amounts, "mode": mode}


def patches(window: list[int], stride: int = 1, padding: str = "same", rate: int = 1, **more: Any) -> Step:
    geometry = {"window": window, "strides": [stride] * len(window), "dilations": [rate] * len(window)}
    return "accumulate_patches" if more else "extract_patches", {**more, **geometry, "padding": padding}


def slice_along(rank: int, axis: int, begin: int, end: int, stride: int = 1) -> Step:
    def set_axis(value: int, other: int) -> list[int]:
        return [value if i == axis else other for i in range(rank)]

    return "strided_slice", {
        "begin": set_axis(begin, 0),
        "end": set_axis(end, END),
        "strides": set_axis(stride, 1),
    }


def roll(rank: int, axis: int, shift: int) -> Step:
    branches = [[slice_along(rank, axis, -shift, END)], [slice_along(rank, axis, 0, -shift)]]
    return "concat", {"axis": axis, "branches": branches}


def gather_phases(row: int, column: int, channel: int) -> Step:
    branches = [
        [slice_along(4, row, i, END, 2), slice_along(4, column, j, END, 2)] for j in (0, 1) for i in (0, 1)
    ]
    return "concat", {"axis": channel, "branches": branches}


def transpose(*order: int) -> Step:
    return "transpose", {"order": list(order)}


def reshape(*shape: int) -> Step:
    return "reshape", {"shape": list(shape)}


LAYERS = [
    Workload("space_to_batch, DeepLab", "f4", [1, 65, 65, 728], [to_batch([2, 2], [2, 2], [3, 3])]),
    Workload("space_to_batch, RGB bytes", "u1", [1, 1080, 1920, 3], [to_batch([2, 2], [0, 0], [0, 0])]),
    Workload("space_to_batch, WaveNet", "f4", [2, 16000, 32], [to_batch([64], [64], [0])]),
    Workload("space_to_batch, 290 MB", "f4", [8, 129, 129, 256], [to_batch([4, 4], [4, 4], [7, 7])]),
    Workload("batch_to_space, one channel", "f4", [32, 256, 256, 1], [from_batch([2, 2], [0, 0])]),
    Workload("space_to_depth, RGB", "f4", [1, 640, 640, 3], [depth("space_to_depth", 2)]),
    Workload("depth_to_space, dynamic", "u1", [1, 540, 960, 12], [depth("depth_to_space", 2)], (0, 1, 2)),
    Workload(
        "pixel shuffle",
        "f4",
        [1, 12, 540, 960],
        [depth("depth_to_space", 2, layout="channels_first", order="crd")],
    ),
    Workload("pad, RGB", "f4", [8, 224, 224, 3], [pad([0, 3, 3, 0])]),
    Workload("pad, reflect, channels first", "f4", [4, 128, 64, 64], [pad([0, 0, 1, 1], "reflect")]),
    Workload("image patches, 7x7", "f4", [2, 224, 224, 3], [patches([7, 7], 2)]),
    Workload("volume patches, one channel", "f4", [1, 64, 64, 64, 1], [patches([3, 3, 3])]),
    Workload("col2im, image", "f4", [1, 112, 112, 288], [patches([3, 3], sizes=[112, 112])]),
    Workload("col2im, volume", "f4", [1, 48, 48, 48, 27], [patches([3, 3, 3], sizes=[48, 48, 48])]),
    Workload(
        "reflect, space_to_depth",
        "f4",
        [1, 718, 1278, 3],
        [pad([0, 1, 1, 0], "reflect"), depth("space_to_depth", 2)],
    ),
    Workload(
        "rate 2, ReLU, rate 3",
        "f4",
        [4, 48, 48, 256],
        [from_batch([2, 2], [1, 1]), ("relu", {}), to_batch([3, 3], [3, 3], [4, 4])],
    ),
]

# The movement around those layers, which models write in other ops.
LAYOUTS = [
    Workload("to channels last", "f4", [4, 96, 80, 80], [transpose(0, 2, 3, 1)]),
    Workload("to channels first, odd f16", "f2", [4, 75, 75, 99], [transpose(0, 3, 1, 2)]),
    Workload("to planes, RGB bytes", "u1", [2, 720, 1280, 3], [transpose(0, 3, 1, 2)]),
    Workload("transpose, odd bytes", "i1", [1, 2001, 1999], [transpose(0, 2, 1)]),
    Workload("attention heads", "f2", [8, 512, 16, 64], [transpose(0, 2, 1, 3)]),
    Workload(
        "shifted windows, Swin",
        "f4",
        [4, 56, 56, 128],
        [roll(4, 1, -3), roll(4, 2, -3), reshape(-1, 8, 7, 8, 7, 128), transpose(0, 1, 3, 2, 4, 5)],
    ),
    Workload("Focus, YOLO", "f4", [1, 3, 640, 640], [gather_phases(2, 3, 1)]),
    Workload("channel shuffle", "i1", [8, 56, 56, 2, 122], [transpose(0, 1, 2, 4, 3)]),
    Workload("mirror, RGB bytes", "u1", [1, 1080, 1920, 3], [("flip", {"axis": 2})]),
    Workload(
        "nearest upsampling", "f4", [1, 256, 40, 40], [("repeat", {"axis": i, "count": 2}) for i in (2, 3)]
    ),
]

# Each is several times the size of a last-level cache.
TRANSPOSES = [
    Workload(
        f"{dtype} {'x'.join(map(str, shape))} to {''.join(map(str, order))}",
        dtype,
        shape,
        [transpose(*order)],
    )
    for dtype, shape, order in [
        ("f4", [6000, 6400], [1, 0]),
        ("f4", [4096, 8192], [1, 0]),
        ("f4", [5003, 6101], [1, 0]),
        ("i1", [11001, 9005], [1, 0]),
        ("f2", [40, 111, 111, 128], [0, 3, 1, 2]),
        ("f4", [320, 300, 320], [2, 1, 0]),
        ("f4", [400, 500, 160], [1, 0, 2]),
        ("f4", [64, 80, 90, 80], [1, 3, 2, 0]),
        ("f4", [32, 30, 30, 30, 48], [4, 3, 2, 1, 0]),
        ("f8", [35, 21, 19, 25, 45], [4, 3, 2, 1, 0]),
    ]
]


def build_space_to_batch_form(
    sizes: list[int], rate: int, weights: list[int], causal: bool = False, depthwise: bool = False
) -> list[Step]:
    """A dilated convolution, as Keras prints it."""
    reach = rate * (weights[0] - 1)
    low = reach if causal else reach // 2
    spare = [-(size + reach) % rate for size in sizes]
    ones = [1] * len(sizes)
    # Mostly zeros, so that sums stay exact through many layers.
    values = np.random.default_rng(rate).choice([-1, 0, 1], weights, p=[0.02, 0.96, 0.02]).astype("f4")
    conv = {"weights": values, "strides": ones, "dilations": ones, "padding": "valid", "depthwise": depthwise}
    start = to_batch([rate] * len(sizes), [low] * len(sizes), [reach - low + n for n in spare])
    return [start, ("conv", conv), from_batch([rate] * len(sizes), spare)]


def networks() -> dict[str, list[Workload]]:
    """The workloads of one network are its parallel branches."""
    wavenet = [
        step
        for i in range(9)
        for step in [*build_space_to_batch_form([16000], 2**i, [2, 32, 32], causal=True), ("relu", {})]
    ]
    depthwise = build_space_to_batch_form([65, 65], 2, [3, 3, 728, 1], depthwise=True)
    return {
        "ASPP, 33x33x256, rates 6, 12, 18": [
            Workload("", "f4", [1, 33, 33, 256], build_space_to_batch_form([33, 33], rate, [3, 3, 256, 256]))
            for rate in (6, 12, 18)
        ],
        "Depthwise, 65x65x728, rate 2": [Workload("", "f4", [1, 65, 65, 728], depthwise)],
        "WaveNet, 16000x32, rates 1 to 256": [Workload("", "f4", [1, 16000, 32], wavenet)],
    }


def _generate_layout_steps(random_source: random.Random, is_first: bool) -> list[Step]:
    """The movement that is written in upstream ops: concats, rolls, flips, repeats and interior padding."""
    channel, row, column = (1, 2, 3) if is_first else (3, 1, 2)
    match random_source.choice(["roll", "phases", "concat", "flip", "repeat", "dilate"]):
        case "roll":
            return [roll(4, axis, random_source.randint(1, 12)) for axis in (row, column)]
        case "phases":
            return [gather_phases(row, column, channel)]
        case "concat":
            branches: list[list[Step]] = [[], [("relu", {})], [("flip", {"axis": row})]]
            return [("concat", {"axis": random_source.randrange(4), "branches": branches})]
        case "flip":
            return [("flip", {"axis": random_source.randrange(4)})]
        case name:
            return [(name, {"axis": axis, "count": 2}) for axis in (row, column)]


def _generate_steps(random_source: random.Random, kind: str, is_first: bool) -> tuple[list[Step], int]:
    """Steps on an image, and what its spatial sizes must be multiples of."""
    block, amount = random_source.choice([2, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12, 16]), random_source.randint(1, 4)
    mode = random_source.choice(["constant", "constant", "reflect", "symmetric", "edge", "wrap"])
    padding = pad([0, 0, amount, amount] if is_first else [0, amount, amount, 0], mode)
    to_depth = depth(
        "space_to_depth",
        block,
        layout="channels_first" if is_first else "channels_last",
        order=random_source.choice(["dcr", "crd"]),
    )
    match kind:
        case "batch":
            low, lead = random_source.choice([0, amount]), [0] * is_first
            return [
                to_batch([1] * is_first + [block] * 2, lead + [low] * 2, lead + [-low % block] * 2)
            ], block
        case "depth":
            return [to_depth], block
        case "pad":
            return [padding], 1
        case "patches":
            window = random_source.randint(2, 8)
            stride, rate = random_source.choice([1, 1, 2, 2, window]), random_source.choice([1, 1, 1, 2, 3])
            name, parameters = patches([window] * 2, stride, random_source.choice(["same", "valid"]), rate)
            return [
                (name, parameters | ({"layout": "channels_first", "order": "crd"} if is_first else {}))
            ], 1
        case "layout":
            return _generate_layout_steps(random_source, is_first), 2
        case _:
            turn = transpose(0, 2, 3, 1) if is_first else transpose(0, 3, 1, 2)
            return [
                random_source.choice([padding, to_depth]),
                *[("relu", {})] * random_source.randint(0, 1),
                turn,
            ], block


def _adjoint(step: Step, sizes: list[int]) -> Step:
    name, parameters = step
    if name == "extract_patches":
        return "accumulate_patches", {"sizes": sizes, **parameters}
    return "unpad" if name == "pad" else "_to_".join(reversed(name.split("_to_"))), parameters


def generate_workload(seed: int, most_megabytes: float) -> Workload:
    """Any op, mode, element width, channel count, layout, row length and size."""
    random_source = random.Random(seed)
    kind = random_source.choice(
        ["batch", "batch", "depth", "depth", "pad", "pad", "patches", "patches", "chain", "layout", "layout"]
    )
    is_first = random_source.random() < 0.35
    is_adjoint = kind not in ("chain", "layout") and random_source.random() < (
        0.3 if kind in ("pad", "patches") else 0.5
    )
    steps, multiple = _generate_steps(random_source, kind, is_first)
    channels = random_source.choice([random_source.randint(1, 4), random_source.randint(1, 33)])
    sizes = [
        multiple * math.ceil(math.exp(random_source.uniform(math.log(24), math.log(most))) / multiple)
        for most in (200, 1000)
    ]
    shape = [1, channels, *sizes] if is_first else [1, *sizes, channels]
    result = reference.apply(np.zeros(shape, "i1"), steps)
    dtype = random_source.choice(["i1", "f2", "f4", "f4", "f8"])
    target_bytes = math.exp(random_source.uniform(0, math.log(most_megabytes))) * 1e6
    item = (math.prod(shape) + result.size) * np.dtype(dtype).itemsize
    if item > most_megabytes * 1e6 or item > 3 * target_bytes:
        return generate_workload(seed + 1_000_003, most_megabytes)
    if is_adjoint:
        shape, steps = list(result.shape), [_adjoint(steps[0], sizes)]
    shape[0] *= max(round(target_bytes / item), 1)
    unknown = () if random_source.random() < 0.7 else (0, 2, 3) if is_first else (0, 1, 2)
    words = " ".join(
        f"{name} {' '.join(str(v).replace(' ', '') for k, v in p.items() if k != 'branches')}"
        for name, p in steps
    )
    return Workload(
        f"{dtype} {'x'.join(map(str, shape))}{' dynamic' * bool(unknown)} {words}",
        dtype,
        shape,
        steps,
        unknown,
    )
