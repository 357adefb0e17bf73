"""Generates small random programs from the whole space of ops, for checking results."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

import reference
import workloads
from library import Array
from program import ELEMENTS, Program, Step
from program_generator import MAX_ELEMENTS, SUMMABLE, ProgramGenerator


def add_to(
    program: Program, generator: ProgramGenerator, x: Array, steps: list[Step], has_parameters: bool = True
) -> None:
    """Adds the chain as static, partly dynamic, or with run-time parameters too."""
    kind = generator.random.random()
    program.random_source = generator.random if has_parameters and kind > 0.75 else None
    unknown = [i for i in range(x.ndim) if kind > 0.45 and generator.random.random() < 0.7]
    program.add_chain(x, steps, unknown)


def generate_moves(program: Program, seed: str, length: Callable[[random.Random], int]) -> None:
    generator = ProgramGenerator(seed, computes=random.Random(seed + "?").random() < 0.5)
    x = generator.values(
        generator.shape(), generator.random.choice(SUMMABLE if generator.computes else list(ELEMENTS))
    )
    add_to(program, generator, x, generator.chain(x, length(generator.random)))


def generate_op(program: Program, seed: str) -> None:
    generate_moves(program, seed, lambda _: 1)


def generate_chain(program: Program, seed: str) -> None:
    generate_moves(program, seed, lambda random_source: random_source.randint(2, 4))


def generate_computed(program: Program, seed: str) -> None:
    """Parameters are arithmetic on dynamic sizes, which the proofs must see through."""
    generator = ProgramGenerator(seed, computes=True)
    x = generator.values(generator.shape(), generator.random.choice(SUMMABLE))
    program.random_source, program.reads_sizes = generator.random, True
    program.add_chain(x, generator.chain(x, generator.random.randint(1, 3)), range(x.ndim))


def generate_wide(program: Program, seed: str) -> None:
    """The last dimension is about as long as a run that goes to `memcpy`."""
    generator = ProgramGenerator(seed, computes=False)
    random_source = generator.random
    dtype = np.dtype(random_source.choice(list(ELEMENTS)))
    outer = [random_source.randint(1, 4) for _ in range(random_source.randint(1, 3))]
    x = generator.values([*outer, random_source.randint(6_000, 20_000) // dtype.itemsize], dtype)
    add_to(program, generator, x, generator.chain(x, random_source.randint(1, 2)))


def generate_gradient(program: Program, seed: str) -> None:
    """The chain is linear on each side of a ReLU's kink."""
    generator = ProgramGenerator(seed, computes=True, is_linear=True)
    x = generator.values(generator.shape(), generator.random.choice(["f4", "f8"]))
    add_to(program, generator, x, generator.chain(x, generator.random.randint(1, 3)))


def generate_image(generator: ProgramGenerator) -> Array:
    random_source = generator.random
    sizes = [random_source.randint(3, 14) for _ in range(random_source.choice([1, 2, 2, 2, 3]))]
    return generator.values([random_source.randint(1, 2), *sizes, random_source.choice([1, 2, 3, 17])], "f4")


def generate_space_to_batch_form(program: Program, seed: str) -> None:
    generator = ProgramGenerator(seed, computes=True)
    x = generate_image(generator)
    add_to(program, generator, x, generator.space_to_batch_form(x), has_parameters=False)


def generate_dilated(program: Program, seed: str) -> None:
    generator = ProgramGenerator(seed, computes=True)
    x = generate_image(generator)
    rates = [generator.random.choice([1, 2, 2, 3]) for _ in x.shape[2:]]
    add_to(program, generator, x, generator.network(x, rates, depth=0), has_parameters=False)


def generate_layer(program: Program, seed: str) -> None:
    """A workload of the sweep, whose rows are long enough for every kind of tile and store."""
    random_source = random.Random(seed)
    workload = workloads.generate_workload(random_source.getrandbits(32), most_megabytes=1)
    unknown = range(len(workload.shape)) if random_source.random() < 0.25 else workload.unknown
    program.random_source = None
    program.add_chain(workload.make_input(), workload.steps, unknown)


def add_surrounded(
    program: Program,
    generator: ProgramGenerator,
    shape: list[int],
    step: Step,
    unknown: Collection[int],
    dtype: str = "",
) -> None:
    """Adds `step` on a tensor of `shape`, perhaps with another step on either side."""
    random_source = generator.random
    crops = generator.crops([n - 1 for n in shape])
    added = [a + b for a, b in zip(crops["low"], crops["high"], strict=True)]
    before: list[tuple[list[Step], list[int]]] = [
        ([], shape),
        ([("pad", crops)], [n - a for n, a in zip(shape, added, strict=True)]),
        ([("unpad", crops)], [n + a for n, a in zip(shape, added, strict=True)]),
    ]
    steps, shape = random_source.choices(before, weights=[4, 1, 1])[0]
    x = generator.values(
        shape, dtype or random_source.choice(SUMMABLE if generator.computes else list(ELEMENTS))
    )
    steps.append(step)
    if random_source.random() < 0.4:
        y = reference.apply(x, steps)
        # A deep crop leaves rows that every tap of a window reaches.
        margins = [
            random_source.randint(0, max(n - 1, 0) // 2) * random_source.randint(0, 1) for n in y.shape
        ]
        after = random_source.choice(
            [generator.step(y, in_chain=True), ("unpad", {"low": margins, "high": margins})]
        )
        steps += [after] * (reference.apply(y, [after]).size <= 4 * MAX_ELEMENTS)
    program.random_source = None
    program.add_chain(x, steps, unknown)


def generate_planes(program: Program, seed: str) -> None:
    """Many short dynamic rows, which go to or from the planes of a block through a buffer."""
    generator = ProgramGenerator(seed, computes=random.Random(seed + "?").random() < 0.3)
    random_source = generator.random
    name = random_source.choice(["space_to_batch", "batch_to_space", "space_to_depth", "depth_to_space"])
    block = [random_source.choice([1, 2, 3, 5, 8, 16]) for _ in range(random_source.randint(1, 2))]
    counts = [
        random_source.choice([random_source.randint(1, 6), random_source.randint(1, 70)]) for _ in block
    ]
    channels = random_source.randint(1, 3)
    image = channels * math.prod(block + counts)
    if image > MAX_ELEMENTS:
        return generate_planes(program, seed + "+")
    batch = random_source.randint(1, MAX_ELEMENTS // image)
    sizes = [count * size for count, size in zip(counts, block, strict=True)]
    parameters: dict[str, Any] = {"block": block}
    if "batch" in name:
        parameters |= generator.crops([n - 1 for n in sizes])
        sizes = [n - a - b for n, a, b in zip(sizes, parameters["low"], parameters["high"], strict=True)]
        space, planes = [batch, *sizes, channels], [batch * math.prod(block), *counts, channels]
    else:
        parameters |= generator.depth_options() | {"layout": "channels_first"}
        space, planes = [batch, channels, *sizes], [batch, channels * math.prod(block), *counts]
    unknown = [i for i in range(len(space)) if i != (len(space) - 1 if "batch" in name else 1)]
    return add_surrounded(
        program, generator, space if name[0] == "s" else planes, (name, parameters), unknown
    )


def generate_float_sum(program: Program, seed: str) -> None:
    """A sum over windows whose rounding shows the order of its additions."""
    generator = ProgramGenerator(seed, computes=True)
    random_source = generator.random
    window = [
        random_source.choice([1, 2, 3, 3, 4, 5, 7]) for _ in range(random_source.choice([1, 2, 2, 2, 3, 3]))
    ]
    geometry = generator.geometry(window)
    geometry["strides"] = [random_source.choice([1, 1, 1, 2, 3]) for _ in window]
    sizes = [random_source.randint(1, 9) for _ in window[1:]] + [random_source.randint(1, 70)]
    if geometry["padding"] != "same":
        sizes = [n + (k - 1) * d for n, k, d in zip(sizes, window, geometry["dilations"], strict=True)]
    channel_count = math.prod(window) * random_source.choice([1, 1, 2, 3, 8, 40])
    shape = [random_source.randint(1, 2), *reference.Windows(sizes, **geometry).counts, channel_count]
    if math.prod(shape) > 4 * MAX_ELEMENTS:
        return generate_float_sum(program, seed + "+")
    parameters = {"sizes": sizes, **geometry, "order": random_source.choice(["dcr", "crd"])}
    if random_source.random() < 0.25:
        parameters["layout"], shape = "channels_first", [shape[0], shape[-1], *shape[1:-1]]
    x = generator.numbers.normal(size=shape).astype(random_source.choice(["f2", "f4", "f4", "f4", "f8"]))
    program.random_source = random_source.choice([None, random_source])
    unknown = [i for i in range(len(shape)) if random_source.random() < 0.25]
    return program.add_chain(x, [("accumulate_patches", parameters)], unknown)


def generate_transpose(program: Program, seed: str) -> None:
    """A static transpose of several cache blocks."""
    generator = ProgramGenerator(seed, computes=True)
    random_source = generator.random
    rank = random_source.randint(2, 5)
    shape = [
        random_source.choice([16, 32, random_source.randint(2, round(2e5 ** (1 / rank)))])
        for _ in range(rank)
    ]
    if math.prod(shape) > 4 * MAX_ELEMENTS:
        return generate_transpose(program, seed + "+")
    steps = [workloads.transpose(*random_source.sample(range(rank), rank))]
    if random_source.random() < 0.3:
        steps.insert(0, ("unpad", generator.crops([n - 1 for n in shape])))
    if random_source.random() < 0.3:
        steps.append(("cast", {"dtype": "f4"}))
    if random_source.random() < 0.3:
        steps.insert(0, workloads.pad([random_source.randint(0, 2), *[0] * (rank - 1)]))
    program.random_source = None
    return program.add_chain(generator.values(shape, random_source.choice(["i1", "f2", "i4", "f8"])), steps)


def generate_windows(program: Program, seed: str) -> None:
    """A sum over large windows, whose rows are added in a buffer."""
    generator = ProgramGenerator(seed, computes=True)
    random_source = generator.random
    window = [
        *[random_source.randint(1, 3)] * (random_source.random() < 0.2),
        random_source.randint(5, 11),
        random_source.randint(5, 11),
    ]
    geometry = generator.geometry(window)
    geometry["strides"] = [random_source.choice([1, 1, 2]) for _ in window]
    sizes = [random_source.randint(1, 12) for _ in window[1:]] + [
        random_source.randint(1, random_source.choice([30, 900]))
    ]
    if geometry["padding"] != "same":
        sizes = [n + (k - 1) * d for n, k, d in zip(sizes, window, geometry["dilations"], strict=True)]
    counts = reference.Windows(sizes, **geometry).counts
    shape = [random_source.randint(1, 2), *counts, math.prod(window) * random_source.choice([1, 1, 2, 3, 7])]
    if math.prod(shape) > 4 * MAX_ELEMENTS:
        return generate_windows(program, seed + "+")
    step = "accumulate_patches", {"sizes": sizes, **geometry}
    return add_surrounded(
        program, generator, shape, step, range(len(shape) - 1) if random_source.random() < 0.4 else ()
    )


def generate_filter(program: Program, seed: str) -> None:
    """A convolution or pooling with rows of several tiles, light enough to fuse or not."""
    generator = ProgramGenerator(seed, computes=True)
    random_source = generator.random
    kind = random_source.choice(["conv", "conv", "depthwise", "depthwise", "max_pool", "avg_pool"])
    dtype = random_source.choice(["f4", "f4", "f8"] + ["i4"] * (kind == "conv"))
    window = [random_source.choice([1, 2, 3, 3, 3, 5, 7]) for _ in range(2)]
    strides, dilations = ([random_source.choice([1, 1, most]) for _ in window] for most in (2, 3))
    channels = random_source.choice([1, 1, 2, 3, 4, 8, 17, 24, 64])
    sizes = [random_source.randint(2, 40), random_source.randint(2, 1000 // channels)]
    padding = random_source.choice(["same", "valid"])
    if padding == "valid":
        sizes = [n + (k - 1) * d for n, k, d in zip(sizes, window, dilations, strict=True)]
    shape, geometry = (
        [random_source.randint(1, 2), *sizes, channels],
        {"strides": strides, "padding": padding},
    )
    step: Step = kind, {"window": window, **geometry}
    if "pool" not in kind:
        outputs = random_source.choice([1, 1, 2] if kind == "depthwise" else [1, 3, 12, 19, 31, 40, 70])
        weights = np.sign(generator.values([*window, channels, outputs], dtype))
        step = "conv", {"weights": weights, "dilations": dilations, "depthwise": kind != "conv", **geometry}
    unknown = range(random_source.choice([0, 0, 3, 4]))
    if kind == "avg_pool":
        # Averages are not whole numbers, so a later sum of them would depend on its order.
        program.random_source = None
        program.add_chain(generator.values(shape, dtype), [step], unknown)
    else:
        add_surrounded(program, generator, shape, step, unknown, dtype)


GENERATORS = {
    "op": generate_op,
    "chain": generate_chain,
    "computed": generate_computed,
    "layer": generate_layer,
    "wide": generate_wide,
    "planes": generate_planes,
    "windows": generate_windows,
    "float-sum": generate_float_sum,
    "transpose": generate_transpose,
    "filter": generate_filter,
    "gradient": generate_gradient,
    "space-to-batch-form": generate_space_to_batch_form,
    "dilated": generate_dilated,
}
