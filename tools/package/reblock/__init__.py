"""Ops that only move tensor data, and their compiler, on NumPy, PyTorch, JAX and CuPy arrays."""

from . import _native
from ._compile import Function, compile
from ._native import Error
from ._ops import (
    accumulate_patches,
    batch_to_space,
    depth_to_space,
    extract_patches,
    pad,
    space_to_batch,
    space_to_depth,
    unpad,
)

__all__ = [
    "Error",
    "Function",
    "accumulate_patches",
    "batch_to_space",
    "clear_caches",
    "compile",
    "depth_to_space",
    "extract_patches",
    "pad",
    "set_thread_count",
    "space_to_batch",
    "space_to_depth",
    "unpad",
]
__version__ = _native.VERSION

Error.__module__ = __name__
Error.__doc__ = "A program or its arguments break a rule. The message names the rule and the numbers."


def set_thread_count(count: int | None) -> None:
    """Limits later calls to `count` threads.

    None restores the default: `OMP_NUM_THREADS`, or else one thread for each processor.
    """
    if count is not None and count < 1:
        raise Error(f"expected a positive thread count, but got {count}")
    _native.set_thread_count(count or 0)


def clear_caches() -> None:
    """Frees the kernels of the eight ops, and the memory that is kept for results."""
    _native.clear_caches()
