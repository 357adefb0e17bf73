"""A library returns a message for each bad call, and writes nothing."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from library import Library, RefusedError, describe

library = Library("./libkernel.so")


def call(rows=2, source=None, target=None):
    x, y = np.ones((rows, 3), "f4"), np.zeros((rows + 1, 3), "f4")
    tensors = describe(x), describe(y)
    for tensor, changes in zip(tensors, (source, target), strict=True):
        for name, value in (changes or {}).items():
            setattr(tensor, name, value(x) if callable(value) else value)
    try:
        library.bind(tensors[:1], tensors[1:])()
    except RefusedError as error:
        assert not y.any()
        return str(error)
    assert y.all()
    return None


def sizes(*numbers):
    return (ctypes.c_int64 * 2)(*numbers)


assert call() is None
assert call(source={"strides": sizes(3, 1)}) is None
assert call(source={"data": lambda x: x.ctypes.data - 8, "byte_offset": 8}) is None
assert (
    call(rows=1) == "100%s {}.mlir:2:8: 'reblock.pad' op "
    "expected reflect padding 1 of dimension 0 to be less than its size 1"
)
for source, target, words in [
    ({"ndim": 3}, None, "input 0: expected rank 2, but got 3"),
    ({"code": 0}, None, "expected elements of type f32 (code 2, 32 bits, 1 lane), but got code 0"),
    ({"shape": None}, None, "its shape is null"),
    ({"shape": sizes(2, 4)}, None, "expected size 3 in dimension 1, but got 4"),
    ({"shape": sizes(-2, 3)}, None, "expected size -2 of dimension 0 to be non-negative"),
    ({"shape": sizes(2**62, 3)}, None, "overflows int64"),
    ({"device_type": 2}, None, "expected CPU memory (device type 1), but got device type 2"),
    ({"data": None}, None, "input 0: its data is null"),
    ({"byte_offset": 1}, None, "expected data aligned to 4 bytes"),
    ({"strides": sizes(1, 2)}, None, "expected the compact stride 3 in dimension 0, but got 1"),
    (None, {"shape": sizes(2, 3)}, "output 0: expected size 3 in dimension 0, but got 2"),
    (None, {"data": lambda x: x.ctypes.data + 20}, "output 0: overlaps input 0 by 4 bytes"),
]:
    assert words in call(2, source, target), call(2, source, target)
assert library.function(None, None, None) == b"inputs is null"

# The shapes function sets the device too.
output = describe(np.empty(0))
output.device_type, output.device_id = 9, 9
assert library.shapes_function(ctypes.byref(describe(np.ones((2, 3), "f4"))), ctypes.byref(output)) is None
assert (output.device_type, output.device_id) == (1, 0)

for array, words in [(np.ones((3, 2), "f4").T, "strides (4, 8)"), (np.ones((2, 3), ">f4"), "dtype >f4")]:
    try:
        describe(array)
    except ValueError as error:
        assert words in str(error)
    else:
        raise AssertionError(words)


def copy_bytes(signless, quantized, outputs):
    try:
        Library("./libbytes.so", "bytes").bind(
            [describe(signless), describe(quantized)], list(map(describe, outputs))
        )()
    except RefusedError as error:
        return str(error)
    return None


signed, unsigned, results = np.int8([1, -1]), np.uint8([1, 255]), np.zeros(4, "u1")
assert copy_bytes(unsigned, signed, [results[:2], results[2:]]) is None
assert results.tolist() == [1, 255, 1, 255]
assert "input 1: expected elements of type i8" in copy_bytes(signed, unsigned, [results[:2], results[2:]])
assert copy_bytes(signed, signed, [results[:2], results[1:3]]) == "output 1: overlaps output 0 by 1 bytes"

# Each thread gets its own results and its own messages.
with ThreadPoolExecutor(4) as pool:
    assert not any(pool.map(call, [20000] * 40))
    for rank, message in enumerate(pool.map(lambda rank: call(source={"ndim": rank}), range(3, 400)), 3):
        assert message.endswith(f"got {rank}")
