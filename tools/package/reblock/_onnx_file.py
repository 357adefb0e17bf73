"""Loads and saves an ONNX file whose weights stay mapped, since protobuf would hold two copies of them."""

import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from onnx import GraphProto, ModelProto, TensorProto

from ._native import Error
from ._onnx_reader import is_small

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5
_MIN_WEIGHT_BYTES = 1 << 16


def _read_varint(data: memoryview, position: int) -> tuple[int, int]:
    """Returns the value and the position after it."""
    value = 0
    for index, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, position + index + 1
    raise Error("it ends within a number")


def _split_message(data: memoryview, number: int) -> tuple[bytes, list[memoryview]]:
    """The message without its field `number`, and the values of that field."""
    rest, values, end = [], [], 0
    while (start := end) < len(data):
        tag, end = _read_varint(data, start)
        if tag & 7 not in (_VARINT, _FIXED64, _BYTES, _FIXED32):
            raise Error("it is not a protobuf message")
        size, position = (
            _read_varint(data, end)
            if tag & 7 in (_VARINT, _BYTES)
            else (8 if tag & 7 == _FIXED64 else 4, end)
        )
        end = position + (0 if tag & 7 == _VARINT else size)
        if end > len(data):
            raise Error(f"expected a field of {size} bytes, but {len(data) - position} are left")
        if tag == number << 3 | _BYTES:
            values.append(data[position:end])
        else:
            rest.append(data[start:end])
    return b"".join(rest), values


def _encode_varint(value: int) -> Iterator[int]:
    while value >= 0x80:
        yield value & 0x7F | 0x80
        value >>= 7
    yield value


def _encode_field(number: int, parts: list[bytes | memoryview]) -> list[bytes | memoryview]:
    return [bytes([*_encode_varint(number << 3 | _BYTES), *_encode_varint(sum(map(len, parts)))]), *parts]


class OnnxFile:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        rest, graphs = _split_message(data, ModelProto.GRAPH_FIELD_NUMBER)
        self.model = ModelProto.FromString(rest)
        # The `raw_data` that the main graph's initializers lack, by their names.
        self.weights: dict[str, memoryview] = {}
        for graph in graphs:
            rest, initializers = _split_message(graph, GraphProto.INITIALIZER_FIELD_NUMBER)
            self.model.graph.MergeFromString(rest)
            for initializer in initializers:
                self.add_initializer(initializer)

    def add_initializer(self, data: memoryview) -> None:
        if len(data) >= _MIN_WEIGHT_BYTES:
            rest, raw_data = _split_message(data, TensorProto.RAW_DATA_FIELD_NUMBER)
            if raw_data and not is_small(tensor := TensorProto.FromString(rest)):
                self.weights[tensor.name], data = raw_data[-1], memoryview(rest)
        self.model.graph.initializer.add().MergeFromString(bytes(data))

    def save(self, file: BinaryIO) -> None:
        """Takes the graph out of `model`."""
        parts: list[bytes | memoryview] = []
        for tensor in self.model.graph.initializer:
            weights = (
                _encode_field(TensorProto.RAW_DATA_FIELD_NUMBER, [self.weights[tensor.name]])
                if tensor.name in self.weights
                else []
            )
            parts += _encode_field(
                GraphProto.INITIALIZER_FIELD_NUMBER, [tensor.SerializeToString(), *weights]
            )
        self.model.graph.ClearField("initializer")
        parts = _encode_field(ModelProto.GRAPH_FIELD_NUMBER, [self.model.graph.SerializeToString(), *parts])
        self.model.ClearField("graph")
        file.writelines([self.model.SerializeToString(), *parts])
