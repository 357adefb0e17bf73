"""Times calls, and prepares reblock and the plain copy for that."""

from __future__ import annotations

import functools
import statistics
import time
from collections.abc import Callable, Sequence

import numpy as np

from flags import parse_flags
from library import Array
from program import Program

Call = Callable[[], object]


def measure_seconds(call: Call, budget: float = 0.05) -> float:
    """The median of at least three calls, after one to warm up."""
    call()
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def find_fastest(calls: Sequence[Call]) -> Call:
    return calls[0] if len(calls) == 1 else min(calls, key=lambda call: measure_seconds(call, 0.005))


def copy_with_alignment(array: Array, offset: int = 0) -> Array:
    """Returns a copy of `array` whose data starts `offset` elements after a 64-byte boundary."""
    raw = np.empty(array.nbytes + 64 + offset * array.itemsize, np.uint8)
    start = -raw.ctypes.data % 64 + offset * array.itemsize
    copy: Array = raw[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def list_copy_calls(source: Array, target: Array, one_thread: bool = False) -> list[Call]:
    """Each way to read one array and write the other in order, on the kernels' threads."""
    from reblock._native import copy_plainly

    teams = (1,) if one_thread else (1, 0)
    return [
        functools.partial(copy_plainly, target, source, threads, method)
        for threads in teams
        for method in range(3)
    ]


class Compiled:
    """A program, bound to its arguments. It is checked once. Each call allocates its results."""

    def __init__(self, program: Program, flags: Sequence[str] = (), offset: int = 0) -> None:
        import reblock

        start = time.perf_counter()
        function = reblock.compile(program.text(), **parse_flags(flags))
        self.compile_seconds = time.perf_counter() - start
        self.inputs = [copy_with_alignment(value.array, offset) for value in program.arguments]
        self.call = functools.partial(function, *self.inputs)
        self.outputs = self.call() if len(program.results) != 1 else [self.call()]
        for output, result in zip(self.outputs, program.results, strict=True):
            if not np.array_equal(output, result.array):
                raise ValueError(f"wrong result from\n{program.text()}")
