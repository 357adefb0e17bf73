"""Saves a TFLite model with its weights after the tables, so that the builder never holds them."""

import mmap
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import flatbuffers
from ai_edge_litert import schema_py_generated as schema

from ._native import Error

# Enough for any vector instruction that reads weights in place.
_ALIGNMENT = 64


class _Tail:
    """The bytes after the tables."""

    def __init__(self) -> None:
        self.parts: list[bytes | memoryview] = []
        self.size = 0

    def append(self, data: memoryview, prefix: bytes = b"") -> int:
        """Returns the position of `prefix`. The data after it is aligned."""
        padding = bytes(-(self.size + len(prefix)) % _ALIGNMENT)
        self.parts += [padding + prefix, data]
        self.size += len(padding) + len(prefix) + len(data)
        return self.size - len(data) - len(prefix)


class _TailBuffer:
    """Takes the place of a `BufferT` whose vector starts at `position` in the tail."""

    def __init__(self, position: int) -> None:
        self.position = position

    def Pack(self, builder: flatbuffers.Builder) -> Any:
        schema.BufferStart(builder)
        # The builder counts offsets backwards from the end of the tables.
        schema.BufferAddData(builder, -self.position)
        return schema.BufferEnd(builder)


def get_operators(model: Any) -> list[Any]:
    return [operator for subgraph in model.subgraphs for operator in subgraph.operators or []]


def _pack_tables(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Prep(_ALIGNMENT, 0)
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def _append_attachments(source: Path, file: BinaryIO) -> None:
    """Attached files are a zip archive at the model's end, whose positions count from the model's start."""
    if not zipfile.is_zipfile(source):
        return
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(file, "w") as new:
        new.comment = old.comment
        for member in old.infolist():
            new.writestr(member, old.read(member))


def save_model(model: Any, path: Path, source: mmap.mmap, file: BinaryIO) -> None:
    """`model` was unpacked from `source`, which maps `path`, and is of no use afterwards."""
    tail = _Tail()
    # A file of over 2 GB refers to its large parts by their positions in the file.
    references = [(buffer, "offset", buffer.size) for buffer in model.buffers if buffer.offset > 1]
    references += [
        (each, "largeCustomOptionsOffset", each.largeCustomOptionsSize)
        for each in get_operators(model)
        if each.largeCustomOptionsOffset > 1
    ]
    for index, buffer in enumerate(model.buffers):
        if buffer.data is not None and len(buffer.data) != 0:
            model.buffers[index] = _TailBuffer(
                tail.append(memoryview(buffer.data), len(buffer.data).to_bytes(4, "little"))
            )
    tables = _pack_tables(model)
    for owner, field, size in references:
        if (start := getattr(owner, field)) + size > len(source):
            raise Error(f"the model refers to {size} bytes at position {start}, but has only {len(source)}")
        setattr(owner, field, len(tables) + tail.append(memoryview(source)[start : start + size]))
    file.writelines([_pack_tables(model) if references else tables, *tail.parts])
    _append_attachments(path, file)
