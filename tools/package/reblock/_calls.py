"""Calls a native function on arrays that may need a copy first."""

from collections.abc import Callable, Sequence
from typing import Any

from ._native import Function

# Returns what `Function.run` takes. The flag asks for compact and aligned memory.
Export = Callable[[Any, bool], Any]


def run(function: Function, arrays: Sequence[Any], export: Export, *device_arguments: Any) -> list[Any]:
    """Each result is a NumPy array, or a pair of its bits and the name of a type that NumPy lacks."""
    for is_compact in (False, True):
        exported = []
        for array in arrays:
            exported.append(export(array, is_compact))
        if (results := function.run(exported, *device_arguments)) is not None:
            return results
    types = ", ".join(str(getattr(array, "dtype", type(array))) for array in arrays)
    raise TypeError(f"elements of type {types} are not supported")


def run_on_gpu(
    function: Function,
    arrays: Sequence[Any],
    export: Export,
    allocate: Callable[[list[int], str], tuple[Any, int]],
    stream: int,
) -> list[Any]:
    """Queues the kernels on `stream`. `allocate` returns an array and its address."""
    results = []

    def add_result(shape: list[int], type_name: str) -> int:
        result, address = allocate(shape, type_name)
        results.append(result)
        return address

    run(function, arrays, export, add_result, stream)
    return results
