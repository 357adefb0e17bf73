"""Host arrays of any other library that has DLPack."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _numpy
from ._native import Function


def make_scalar(value: Any, like: Any) -> Any:
    return _numpy.make_scalar(value, np.from_dlpack(like))


def run(function: Function, arrays: Sequence[Any]) -> list[Any]:
    """The results stay NumPy's if the library has no `from_dlpack`."""
    is_foreign = [hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray) for array in arrays]
    first = arrays[is_foreign.index(True)]
    if hasattr(first, "__array_namespace__"):
        namespace = first.__array_namespace__()
    else:
        namespace = sys.modules[type(first).__module__.partition(".")[0]]
    results = _numpy.run(
        function, [np.from_dlpack(x) if flag else x for x, flag in zip(arrays, is_foreign, strict=True)]
    )
    return list(map(namespace.from_dlpack, results)) if hasattr(namespace, "from_dlpack") else results
