"""Compares the eight functions with NumPy on random ops, types and memory layouts."""

import argparse
import random

import ml_dtypes
import numpy as np
import reblock

import reference
from program import ELEMENTS
from program_generator import SUMMABLE, ProgramGenerator


def view_as_floats(array):
    """The generator holds bf16 and 8-bit floats as raw bytes."""
    return array.view(
        {"|V1": ml_dtypes.float8_e4m3fn, "|V2": ml_dtypes.bfloat16}.get(array.dtype.str, array.dtype)
    )


def change_memory_layout(x, random_source):
    match random_source.randrange(5):
        case 0:
            order = random_source.sample(range(x.ndim), x.ndim)
            return x.transpose(order).copy().transpose(np.argsort(order).astype(int))
        case 1 if x.ndim != 0:
            return np.flip(np.flip(x).repeat(2, -1)[..., ::2])
        case 2 if x.dtype.kind in "iufc" and x.dtype.isbuiltin == 1:
            return x.byteswap().view(x.dtype.newbyteorder())
    return x


def check_case(seed):
    random_source = random.Random(seed)
    generator = ProgramGenerator(f"function{seed}", computes=random_source.random() < 0.5)
    x = generator.values(
        generator.shape(), random_source.choice(SUMMABLE if generator.computes else list(ELEMENTS))
    )
    name, parameters = generator.chain(x, 1)[0]
    expected = reference.apply(x, [(name, parameters)])
    arguments = dict(parameters)
    if not isinstance(arguments.get("padding", ""), str):
        arguments["low"], arguments["high"] = arguments.pop("padding")
    if arguments.get("value") is not None:
        arguments["value"] = view_as_floats(arguments["value"])
    actual = getattr(reblock, name)(change_memory_layout(view_as_floats(x), random_source), **arguments)
    assert actual.dtype == view_as_floats(expected).dtype, f"seed {seed}: {actual.dtype}"
    assert reference.is_same(actual.view(expected.dtype), expected), (
        f"seed {seed}: {name} {parameters} on {x.shape}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case-count", type=int, required=True)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    np.seterr(all="ignore")
    for seed in range(options.seed, options.seed + options.case_count):
        check_case(seed)
