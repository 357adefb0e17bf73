"""Runs one case of each imported op, and compares its results with NumPy's.

The arguments are the dialects to run.
"""

import subprocess
import sys
from pathlib import Path

import compute_cases  # noqa: F401
import movement_cases  # noqa: F401
import numpy as np
from cases import CASES, Shape, create_integers

from graphs import join_types
from program import Program, Value


def emit_operand(program, operand):
    if isinstance(operand, (np.ndarray, np.generic)):
        return program.add_argument(np.asarray(operand))
    if isinstance(operand, Shape):
        source = program.add_argument(operand.array, unknown=range(operand.array.ndim))
        value = Value("", create_integers(operand.array.shape))
        value.name = program.emit(f'"tf.Shape"({source.name}) : ({source.type}) -> {value.type}')
        return value
    value = Value("", create_integers(operand))
    value.name = program.emit(f"arith.constant dense<{operand}> : {value.type}")
    return value


def join_names(values):
    return ", ".join(value.name for value in values)


def check_ops(names):
    program, labels = Program(), []
    for name in names:
        operands, arrays, attributes, region, _ = CASES[name]
        op = name.partition("/")[0]
        values = [emit_operand(program, operand) for operand in operands]
        results = [Value(f"%y{len(labels) + i}", array) for i, array in enumerate(arrays)]
        program.lines.append(
            f'{join_names(results)} = "{op}"({join_names(values)}) {region} {{{attributes}}} '
            f": ({join_types(values)}) -> ({join_types(results)})"
        )
        program.results += results
        labels += [name] * len(results)
    Path("ops.mlir").write_text(program.text())
    for index, value in enumerate(program.arguments):
        np.save(f"in{index}.npy", value.array)
    files = [f"--input=in{index}.npy" for index in range(len(program.arguments))]
    files += [f"--output=out{index}.npy" for index in range(len(labels))]
    subprocess.run(["reblock-run", "ops.mlir", *files], check=True)
    for index, (label, result) in enumerate(zip(labels, program.results, strict=True)):
        actual = np.load(f"out{index}.npy")
        assert actual.shape == result.array.shape, label
        tolerance = 0 if CASES[label][-1] else 4e-6
        np.testing.assert_allclose(actual, result.array, tolerance, tolerance, err_msg=label)


if __name__ == "__main__":
    check_ops([name for name in CASES if name.split(".")[0] in sys.argv[1:]])
