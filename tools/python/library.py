"""Calls a library made by reblock-compile, through ctypes."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CPU, CUDA, CUDA_HOST, CUDA_MANAGED = 1, 2, 3, 13
MAX_RANK = 64
# NumPy has no bf16 or 8-bit floats. Raw bytes stand for bf16 and f8E4M3FN.
TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6, "void16": 4, "void8": 10}
# By their names in ml_dtypes.
FLOAT8_FORMATS = ("e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")
TYPE_CODES |= {"bfloat16": 4} | {f"float8_{name}": code for code, name in enumerate(FLOAT8_FORMATS, 7)}


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class RefusedError(Exception):
    """The library returned a message."""


def describe(array: Array, device_address: int | None = None, device_type: int = CUDA) -> DLTensor:
    """With a device address, the array only gives the shape and type."""
    code = TYPE_CODES.get(array.dtype.name, TYPE_CODES.get(array.dtype.kind))
    if code is None or not array.dtype.isnative:
        raise ValueError(f"expected numbers in native byte order, but got dtype {array.dtype.str}")
    if device_address is None and not array.flags.c_contiguous:
        raise ValueError(
            f"expected a compact row-major array, but got strides {array.strides} "
            f"for shape {array.shape}; call numpy.ascontiguousarray"
        )
    return DLTensor(
        data=array.ctypes.data if device_address is None else device_address,
        device_type=CPU if device_address is None else device_type,
        ndim=array.ndim,
        code=code,
        bits=8 * array.itemsize,
        lanes=1,
        shape=(ctypes.c_int64 * MAX_RANK)(*array.shape),
    )


def make_poison(like: Array) -> Array:
    """An array of that shape and type, whose bytes show where a kernel wrote nothing."""
    return np.frombuffer(b"\xa5" * like.nbytes, like.dtype).reshape(like.shape)


def pack(tensors: Sequence[DLTensor]) -> ctypes.Array[DLTensor]:
    return (DLTensor * len(tensors))(*tensors)


class Library:
    def __init__(self, path: Path | str, name: str = "kernel") -> None:
        self.handle = ctypes.CDLL(str(path))
        self.function, self.shapes_function = self.handle[name], self.handle[name + "_shapes"]
        self.function.restype = self.shapes_function.restype = ctypes.c_char_p

    def shapes(self, inputs: Sequence[DLTensor], count: int) -> list[tuple[int, ...]]:
        outputs = pack([describe(np.empty(0)) for _ in range(count)])
        if message := self.shapes_function(pack(inputs), outputs):
            raise RefusedError(message.decode())
        return [tuple(tensor.shape[: tensor.ndim]) for tensor in outputs]

    def bind(
        self, inputs: Sequence[DLTensor], outputs: Sequence[DLTensor], stream: int = 0
    ) -> Callable[[], None]:
        """The caller keeps the tensors' memory alive."""
        function, arguments = self.function, (pack(inputs), pack(outputs), ctypes.c_void_p(stream))

        def call() -> None:
            if message := function(*arguments):
                raise RefusedError(message.decode())

        return call
