"""Two other compilers, fed the linalg form of a program."""

from __future__ import annotations

import ctypes
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from library import Array
from program import Program
from timing import Call

UPSTREAM_PASSES = [
    "--one-shot-bufferize=bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map",
    "--buffer-results-to-out-params=hoist-static-allocs modify-public-functions",
    "--buffer-deallocation-pipeline",
    "--llvm-request-c-wrappers",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def pipe(text: bytes, *command: Path | str) -> bytes:
    return subprocess.check_output(command, input=text)


def to_linalg(build: Path, program: Program) -> bytes:
    return pipe(
        program.text().encode(), build / "bin/reblock-opt", "--reblock-import", "--convert-reblock-to-linalg"
    )


def describe_memref(array: Array) -> Any:
    strides = (stride // array.itemsize for stride in array.strides)
    words = [array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides]
    return (ctypes.c_int64 * len(words))(*words)


def prepare_upstream(build: Path, program: Program, stem: Path) -> Call:
    """MLIR's default lowering to loops, then clang -O3. It runs on one thread."""
    text = pipe(
        pipe(to_linalg(build, program), "mlir-opt-22", *UPSTREAM_PASSES),
        "mlir-translate-22",
        "--mlir-to-llvmir",
    )
    libraries = pipe(b"", "llvm-config-22", "--libdir").decode().strip()
    flags = f"-w -O3 -march=native -shared -fPIC -Wl,-Bsymbolic -Wl,-rpath,{libraries} -L{libraries}".split()
    pipe(text, "clang-22", *flags, "-x", "ir", "-", "-lmlir_c_runner_utils", "-o", stem.with_suffix(".so"))
    function = ctypes.CDLL(str(stem.with_suffix(".so")))["_mlir_ciface_main"]
    arrays = [program.arguments[0].array, np.ones_like(program.results[0].array, order="C")]
    descriptors = list(map(describe_memref, arrays))
    return lambda: (function(*descriptors), arrays[1])[1]


def prepare_iree(build: Path, program: Program) -> Call:
    from iree import compiler, runtime

    flags = ["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3"]
    binary = compiler.compile_str(to_linalg(build, program), target_backends=["llvm-cpu"], extra_args=flags)
    configuration = runtime.Config("local-task")
    module = runtime.load_vm_module(
        runtime.VmModule.copy_buffer(configuration.vm_instance, binary), configuration
    )
    arguments = [runtime.asdevicearray(configuration.device, value.array) for value in program.arguments]
    return lambda: module.main(*arguments)
