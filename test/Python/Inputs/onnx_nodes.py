"""Runs ONNX's own node tests of the imported ops. A case may be refused, but must not give a wrong value.

Each case runs twice: as it is, and with its small integer inputs and its scales as initializers.
"""

import argparse
import collections
import copy
import re
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import reblock
from onnx import numpy_helper
from onnx.backend.test.case import node

SOURCE = Path(__file__).parents[3] / "lib/Import/ONNX/ONNX.cpp"
# onnx-mlir's marker of the main function is no op of ONNX.
IMPORTED_OPS = set(re.findall(r'{"onnx\.(\w+)",\s+(?!")', SOURCE.read_text())) - {"EntryPoint"}


def to_array(value):
    return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)


def freeze_parameters(model, inputs):
    frozen, remaining = copy.deepcopy(model), []
    for index, (value, array) in enumerate(zip(model.graph.input, inputs, strict=True)):
        if array.size <= 16 and (
            (array.dtype == np.int64 and index != 0)
            or (value.name in ("scales", "shape", "x") and array.ndim == 1)
        ):
            frozen.graph.initializer.append(numpy_helper.from_array(array, value.name))
        else:
            remaining.append(array)
    return frozen, remaining


def run_case(case, model, inputs, expected_arrays, path):
    """Returns why the case is refused, if it is."""
    onnx.save(model, path)
    try:
        function = reblock.compile(path)
    except reblock.Error as error:
        assert "cannot be compiled" in str(error) or "cannot take" in str(error), str(error)
        return re.sub(r"\. In all.*", "", str(error).split("cannot be compiled: ")[-1], flags=re.S)
    results = function(*inputs)
    for actual, expected in zip(
        results if isinstance(results, tuple) else [results], expected_arrays, strict=True
    ):
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        if expected.dtype.kind in "biu":
            np.testing.assert_array_equal(actual, expected)
        else:
            # The references round narrow floats after each step, and sum in another order.
            rtol = max(case.rtol, 2**-6 if expected.itemsize == 2 else 0)
            np.testing.assert_allclose(actual.astype("f8"), expected.astype("f8"), rtol, max(case.atol, 1e-6))
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="", help="a regular expression for the names of the cases")
    options = parser.parse_args()
    with warnings.catch_warnings(action="ignore"):
        cases = node.collect_testcases(None)
    refusals, failures, passed = collections.Counter(), [], collections.Counter()
    with tempfile.TemporaryDirectory() as directory:
        for case in cases:
            graph = case.model.graph
            if (
                len(graph.node) != 1
                or graph.node[0].op_type not in IMPORTED_OPS
                or not re.search(options.filter, case.name)
                or not all(value.type.HasField("tensor_type") for value in graph.input)
            ):
                continue
            inputs, expected = (list(map(to_array, values)) for values in case.data_sets[0])
            # Each of its cases also returns the statistics, which only training needs.
            if graph.node[0].op_type == "LayerNormalization":
                del graph.node[0].output[1:], graph.output[1:], expected[1:]
            frozen = freeze_parameters(case.model, inputs)
            for model, arrays in [(case.model, inputs), frozen][: 1 + (len(frozen[1]) != len(inputs))]:
                try:
                    reason = run_case(case, model, arrays, expected, Path(directory, "model.onnx"))
                except (AssertionError, reblock.Error, TypeError) as error:
                    failures.append(f"{case.name}: {error}")
                    continue
                (refusals if reason else passed)[reason or graph.node[0].op_type] += 1
    for reason, count in refusals.most_common():
        print(f"{count:4} refused: {reason}")
    print(*failures, sep="\n")
    print(f"{passed.total()} passed, {refusals.total()} refused, {len(failures)} failed")
    assert not failures
    assert options.filter or set(passed) == IMPORTED_OPS, f"no case passes for {IMPORTED_OPS - set(passed)}"


if __name__ == "__main__":
    main()
