"""Measures how compile time grows with the size of a program."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

# A name and a type.
Value = tuple[str, str]


def format_function(arguments: Sequence[Value], lines: Sequence[str], results: Sequence[Value]) -> str:
    signature = ", ".join(f"{name}: {type_}" for name, type_ in arguments)
    names, types = (", ".join(column) for column in zip(*results, strict=True))
    body = "\n".join([*lines, f"return {names} : {types}"])
    return f"func.func @main({signature}) -> ({types}) {{\n{body}\n}}\n"


def build_reflections(pad_count: int) -> str:
    types = [f"tensor<{10 + 2 * i}x{12 + 2 * i}x4xf32>" for i in range(pad_count + 1)]
    lines = [
        f"%x{i + 1} = reblock.pad %x{i} low [1, 1, 0] high [1, 1, 0] mode reflect "
        f": {types[i]} -> {types[i + 1]}"
        for i in range(pad_count)
    ]
    return format_function([("%x0", types[0])], lines, [(f"%x{pad_count}", types[-1])])


def build_nested_loops(depth: int) -> str:
    type_ = "tensor<?xf32>"
    lines = [f"%c{number} = arith.constant {number} : index" for number in range(3)]
    lines += [
        f"%y{i} = scf.for %i{i} = %c0 to %c2 step %c1 iter_args(%x{i + 1} = %x{i}) -> {type_} {{"
        for i in range(depth)
    ]
    lines.append(f"%y{depth} = arith.addf %x{depth}, %x{depth} : {type_}")
    lines += [f"scf.yield %y{i} : {type_} }}" for i in range(depth, 0, -1)]
    return format_function([("%x0", type_)], lines, [("%y0", type_)])


def build_results(result_count: int) -> str:
    source, padded = "tensor<6x10xf32>", "tensor<8x12xf32>"
    indices = range(result_count)
    lines = [f"%y{i} = reblock.pad %x{i} low [1, 1] high [1, 1] : {source} -> {padded}" for i in indices]
    return format_function(
        [(f"%x{i}", source) for i in indices], lines, [(f"%y{i}", padded) for i in indices]
    )


def build_layers(layer_count: int) -> str:
    image, filter_ = "tensor<1x28x28x32xf32>", "tensor<3x3x32x32xf32>"
    lines = []
    for i in range(layer_count):
        lines.append(
            f'%y{i} = "tf.Conv2D"(%x{i}, %w{i}) {{strides = [1, 1, 1, 1], padding = "SAME"}} '
            f": ({image}, {filter_}) -> {image}"
        )
        lines.append(f'%x{i + 1} = "tf.Relu"(%y{i}) : ({image}) -> {image}')
    arguments = [("%x0", image), *((f"%w{i}", filter_) for i in range(layer_count))]
    return format_function(arguments, lines, [(f"%x{layer_count}", image)])


def build_constant(row_count: int) -> str:
    type_ = f"tensor<{row_count}x2xf32>"
    data = np.arange(2 * row_count, dtype=np.float32).tobytes().hex()
    lines = [f'%table = arith.constant dense<"0x{data}"> : {type_}', f"%y = arith.addf %x, %table : {type_}"]
    return format_function([("%x", type_)], lines, [("%y", type_)])


# Each builder, with the smallest count that it is timed at.
PROGRAMS: dict[str, tuple[Callable[[int], str], int]] = {
    "Chained reflections": (build_reflections, 20),
    "Nested loops": (build_nested_loops, 15),
    "Results": (build_results, 50),
    "Convolution layers": (build_layers, 50),
    "Rows of a constant": (build_constant, 250_000),
}
FACTORS = (1, 2, 4)


def measure_compile_time(build: Path, scratch: Path, program: str) -> float:
    source = scratch / "growth.mlir"
    source.write_text(program)
    start = time.perf_counter()
    subprocess.run([build / "bin/reblock-compile", source, "-o", scratch / "libgrowth.so"], check=True)
    return time.perf_counter() - start


def measure_growth(build: Path, scratch: Path) -> str:
    """Returns a Markdown table of seconds."""
    rows = [["Program", "n", *(f"{factor} n" for factor in FACTORS)], ["---", *["--:"] * (len(FACTORS) + 1)]]
    for title, (builder, count) in PROGRAMS.items():
        seconds = [measure_compile_time(build, scratch, builder(factor * count)) for factor in FACTORS]
        rows.append([title, f"{count:,}", *(f"{each:.1f}" for each in seconds)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
