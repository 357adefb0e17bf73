"""The table of cases that `op_values.py` runs, and their usual operands."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Shape:
    """An operand that is the run-time shape of `array`."""

    array: np.ndarray


CASES = {}


def add_case(names, operands, expected, attributes="", region="", is_exact=True):
    """An array is an argument, a `Shape` is computed, and any other operand is an i32 constant.

    A name may have a suffix after a slash, for a further case of one op.
    """
    for name in names.split():
        assert name not in CASES, name
        CASES[name] = (
            operands,
            tuple(map(np.asarray, expected if isinstance(expected, tuple) else [expected])),
            attributes,
            region,
            is_exact,
        )


def generate_array(*shape):
    return np.random.default_rng(shape).integers(-9, 10, shape).astype("f4")


def create_integers(numbers):
    return np.array(numbers, "i4")


IMAGE, PLANES, VOLUME = generate_array(4, 4, 6, 4), generate_array(1, 8, 4, 6), generate_array(1, 3, 4, 5, 2)
MATRIX, ROW, SCALAR = generate_array(4, 6), generate_array(6), np.array(7, "f4")
FILTER, BIAS = generate_array(2, 3, 4, 2), generate_array(8)
