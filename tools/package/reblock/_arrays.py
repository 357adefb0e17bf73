"""Calls a native function through the module for its arrays' library."""

import functools
import importlib
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

from numpy import asarray, ndarray

from . import _numpy
from ._native import Function, Op

ArrayT = TypeVar("ArrayT")

_MODULES = {"cupy": "_cupy", "jax": "_jax", "jaxlib": "_jax", "tensorflow": "_tensorflow", "torch": "_torch"}


class Library(Protocol):
    def run(self, function: Function, arrays: Sequence[Any]) -> Sequence[Any]:
        """Returns the results as arrays of this library. Some of `arrays` may be NumPy's."""

    def make_scalar(self, value: Any, like: Any) -> Any:
        """Returns `value` in host memory, with the element type of `like`."""


@functools.lru_cache
def _get_library(kind: Any) -> Library:
    packages = [base.__module__.partition(".")[0] for base in kind.__mro__]
    name = next((_MODULES[package] for package in packages if package in _MODULES), None)
    if name is None and ("numpy" in packages or not hasattr(kind, "__dlpack__")):
        return _numpy
    library: Library = importlib.import_module(f".{name or '_dlpack'}", __package__)
    return library


def run(function: Function, arrays: Sequence[Any]) -> Sequence[Any]:
    """The first array that is not NumPy's decides the library of the results."""
    for array in arrays:
        kind: Any = type(array)
        if kind is not ndarray and (library := _get_library(kind)) is not _numpy:
            return library.run(function, arrays)
    return _numpy.run(function, arrays)


def apply_op(op: Op, x: ArrayT, value: Any = None) -> ArrayT:
    array: Any = x
    results: Sequence[ArrayT] | None = None
    # The common case takes no further call in Python.
    if type(array) is ndarray:
        results = op.run((x,) if value is None else (x, asarray(value, array.dtype)))
    if results is None:
        library = _get_library(array.__class__)
        results = library.run(op, (x,) if value is None else (x, library.make_scalar(value, x)))
    return results[0]
