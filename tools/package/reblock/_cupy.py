"""CuPy arrays, on their device and its current stream."""

from collections.abc import Sequence
from typing import Any

import cupy
import numpy as np

from . import _calls, _numpy
from ._native import Function


def make_scalar(value: Any, like: Any) -> Any:
    return np.asarray(cupy.asnumpy(value), like.dtype)


def _allocate(shape: list[int], type_name: str) -> tuple[Any, int]:
    array = cupy.empty(shape, type_name)
    return array, array.data.ptr


def _export_array(array: Any, is_compact: bool) -> Any:
    if not isinstance(array, cupy.ndarray):
        return _numpy.export_array(array, is_compact)
    # Stream -1 asks for no synchronization.
    return (array.copy("C") if is_compact else array).__dlpack__(stream=-1)


def run(function: Function, arrays: Sequence[Any]) -> list[Any]:
    with next(array.device for array in arrays if isinstance(array, cupy.ndarray)):
        stream = cupy.cuda.get_current_stream().ptr
        return _calls.run_on_gpu(function, arrays, _export_array, _allocate, stream)
