"""Each pass, each imported op and each supported upstream op has a test."""

import re
import runpy
import sys
from pathlib import Path

from reference_pages import read_supported_ops

TESTS = Path(__file__).parents[1]
LIBRARIES = TESTS.parent / "lib"


def read_files(directory, *patterns):
    return "".join(path.read_text() for pattern in patterns for path in directory.glob(pattern))


def read_case_names(script):
    sys.path.append(str((TESTS / script).parent))
    return {name.partition("/")[0] for name in runpy.run_path(TESTS / script)["CASES"]}


def require_tests(kind, names, tested):
    assert names, f"found no {kind}"
    assert set(names) <= set(tested), f"these {kind} have no test: {sorted(set(names) - set(tested))}"


commands = " ".join(re.findall(r"RUN: .*", read_files(TESTS, "**/*.mlir", "**/*.test")))
require_tests(
    "passes",
    re.findall(r'Pass<"([\w-]+)"', read_files(LIBRARIES, "**/Passes.td")),
    re.findall(r"--([\w-]+)", commands),
)

# ONNX's own node tests cover its ops.
FRAMEWORK_OP = r'"((?:tf|tfl|stablehlo|chlo|tosa)\.\w+)"'
require_tests(
    "imported ops",
    re.findall(FRAMEWORK_OP, read_files(LIBRARIES, "Import/**/*.cpp")),
    read_case_names("Import/Inputs/op_values.py")
    | set(re.findall(FRAMEWORK_OP, read_files(TESTS, "Import/*.mlir"))),
)

require_tests(
    "upstream ops",
    [f"{dialect}.{name}" for dialect, names in read_supported_ops().items() for name in names],
    read_case_names("Legalize/Inputs/scalar_ops.py")
    | set(re.findall(r"\b\w+(?:\.\w+)+", read_files(TESTS, "Execution/*.mlir", "Legalize/*-ops.mlir"))),
)

options = re.findall(
    r'\*this,\s+"([\w-]+)"', read_files(TESTS.parent, "include/reblock/Pipelines/Pipelines.h")
)
documented = re.findall(r"^\| `([a-z][\w-]*)`", read_files(TESTS.parent, "docs/pipelines.md"), re.M)
assert options and sorted(options) == sorted(documented), f"pipelines.md should list {options}"
