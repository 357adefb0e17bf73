"""Compiles whole programs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _arrays, _model_files, _native

Option = bool | int | str | Sequence[str]
_LITERALS = (int, float, complex, list, tuple)


class Function:
    """A compiled program. Any number of threads may call it at once."""

    def __init__(self, program: _native.Program) -> None:
        self._program = program

    def __call__(self, *arguments: Any) -> Any:
        """Returns one array, or a tuple unless there is one result.

        A Python number or list is converted to the element type of its argument.
        """
        for argument in arguments:
            if type(argument) is not np.ndarray and isinstance(argument, _LITERALS):
                arguments = self._convert_literals(arguments)
                break
        results = _arrays.run(self._program, arguments)
        return results[0] if len(results) == 1 else tuple(results)

    def _convert_literals(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(
            np.asarray(argument, self._program.get_argument_type(index))
            if isinstance(argument, _LITERALS) and index < self._program.get_argument_count()
            else argument
            for index, argument in enumerate(arguments)
        )


def _load_module(source: str | bytes | os.PathLike[str]) -> _native.Module:
    if isinstance(source, bytes):
        return _native.Module.parse(source)
    if isinstance(source, str) and not source.lower().endswith((".mlir", ".mlirbc", *_model_files.SUFFIXES)):
        return _native.Module.parse(source.encode())
    if Path(source).suffix.lower() in _model_files.SUFFIXES:
        return _model_files.read_model(Path(source))
    return _native.Module.load(os.fsencode(source))


def _format_option(name: str, value: Option) -> str:
    text = str(value) if isinstance(value, (int, str)) else ",".join(value)
    return f"{name.replace('_', '-')}={{{text}}}"


def compile(source: str | bytes | os.PathLike[str], entry: str | None = None, **options: Option) -> Function:
    """Compiles a model, or any program that `reblock-run` takes.

    `source` is MLIR text or bytecode, or the path of such a file or of a .tflite or .onnx model. `entry`
    names the function, by default the only public one. `options` are those of `--reblock-to-llvm`,
    such as `threads=1` or `optimize=False`.
    """
    text = " ".join(_format_option(name, value) for name, value in options.items())
    program = _native.Program(_load_module(source), entry or "", text)
    program.compile_if_ranked()
    return Function(program)
