"""Chooses the code for a model file, and reports its failures as `Error`."""

import contextlib
import importlib
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from ._native import Error, Module
from ._rewrite import Editor

SUFFIXES = (".onnx", ".tflite")


def _import_format(path: Path, part: str) -> ModuleType:
    if path.suffix.lower() not in SUFFIXES:
        raise Error(f"expected a file that ends in {' or '.join(SUFFIXES)}, but got '{path}'")
    name = path.suffix.lower()[1:]
    try:
        return importlib.import_module(f"._{name}_{part}", __package__)
    except ModuleNotFoundError as error:
        raise Error(
            f"{path.suffix} files need the package {error.name}; run: pip install 'reblock[{name}]'"
        ) from error


@contextlib.contextmanager
def _report_damage(path: Path) -> Iterator[None]:
    """The formats' libraries raise all kinds of exceptions for a damaged file."""
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:
        raise Error(f"{path}: cannot read the model: {error}") from error


def open_editor(path: Path) -> Editor:
    editor_module = _import_format(path, "editor")
    with _report_damage(path):
        editor: Editor = editor_module.open_editor(path)
    return editor


def read_model(path: Path) -> Module:
    reader = _import_format(path, "reader")
    with _report_damage(path):
        module: Module = reader.read_model(path)
    return module
