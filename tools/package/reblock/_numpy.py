"""NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _calls
from ._native import Function


def make_scalar(value: Any, like: Any) -> Any:
    return np.asarray(value, np.asarray(like).dtype)


def export_array(array: Any, is_compact: bool) -> Any:
    array = np.asarray(array)
    if array.dtype.kind in "OSTUMm" or array.dtype.type is np.void:
        raise TypeError(f"elements of type {array.dtype} are not supported")
    if is_compact:
        array = np.require(array, array.dtype.newbyteorder("="), ["C", "A"])
    # ml_dtypes registers its types as user-defined, and those have neither DLPack nor a buffer format.
    return (array.view(f"i{array.itemsize}"), array.dtype.name) if array.dtype.isbuiltin == 2 else array


def _import_bits(bits: Any, type_name: str) -> Any:
    import ml_dtypes

    return bits.view(getattr(ml_dtypes, type_name))


def run(function: Function, arrays: Sequence[Any]) -> list[Any]:
    for array in arrays:
        if type(array) is not np.ndarray:
            results = None
            break
    else:
        results = function.run(arrays)
    if results is None:
        results = _calls.run(function, arrays, export_array)
    for index, result in enumerate(results):
        if type(result) is tuple:
            results[index] = _import_bits(*result)
    return results
