"""The command `reblock`."""

import argparse
import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NoReturn

from . import Error, __version__, _model_files, _rewrite


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        sys.exit(f"{self.format_usage()}error: {message}")


@contextlib.contextmanager
def _open_output(path: Path, source: Path) -> Iterator[BinaryIO]:
    """A regular file appears only once it is complete."""
    if str(path) == "-":
        yield sys.stdout.buffer
        return
    if path.exists() and path.samefile(source):
        raise Error(f"expected an output other than the input, but got '{path}'")
    is_replaced = path.is_file() or not path.exists()
    temporary = path.resolve().with_name(f".reblock-{os.getpid()}") if is_replaced else path
    try:
        with temporary.open("wb") as file:
            yield file
        if is_replaced:
            temporary.replace(path.resolve())
    except OSError as error:
        raise Error(f"cannot write '{path}': {error.strerror}") from error
    finally:
        if is_replaced:
            temporary.unlink(missing_ok=True)


def _print_model(options: argparse.Namespace) -> None:
    module = _model_files.read_model(options.model)
    with _open_output(options.output, options.model) as file:
        module.print(file)


def _rewrite_model(options: argparse.Namespace) -> None:
    editor = _model_files.open_editor(options.model)
    without = [name for names in options.without for name in names.split(",")]
    outcome = _rewrite.rewrite_model(editor, options.max_rank, without)
    with _open_output(options.output, options.model) as file:
        editor.copy_companions(options.output.parent)
        if outcome.has_changed:
            editor.write(outcome.graphs, file)
        else:
            with options.model.open("rb") as source:
                shutil.copyfileobj(source, file)
    print(_rewrite.format_report(outcome), file=sys.stderr if str(options.output) == "-" else sys.stdout)


def _parse_rank(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= _rewrite.MAX_RANK:
        raise argparse.ArgumentTypeError(f"expected a rank from 1 to {_rewrite.MAX_RANK}, but got '{text}'")
    return int(text)


def main(arguments: list[str] | None = None) -> None:
    parser = _Parser(prog="reblock", description="Reads and rewrites .tflite and .onnx models.")
    parser.add_argument("--version", action="version", version=f"reblock {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    to_mlir = commands.add_parser("to-mlir", help="print a model as generic ops of its dialect")
    to_mlir.add_argument("model", type=Path)
    to_mlir.add_argument("-o", "--output", type=Path, default=Path("-"), help="standard output by default")
    to_mlir.set_defaults(run=_print_model)
    rewrite = commands.add_parser("rewrite", help="write a model with less movement and the same results")
    rewrite.add_argument("model", type=Path)
    rewrite.add_argument("-o", "--output", type=Path, required=True)
    rewrite.add_argument(
        "--max-rank",
        type=_parse_rank,
        default=_rewrite.MAX_RANK,
        metavar="N",
        help="the highest rank of a movement op",
    )
    rewrite.add_argument(
        "--without", action="append", default=[], metavar="OP|dilation", help="replace this by other ops"
    )
    rewrite.set_defaults(run=_rewrite_model)
    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except (Error, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
