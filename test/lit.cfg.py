"""Each of these `--param` options adds tests.

gpu            those that need an NVIDIA GPU, with a `python` whose PyTorch, JAX and CuPy use it
large          those that need 10 GB
iree=DIR       those that need IREE
onnx-nodes     ONNX's own node tests, with `python`
python=PATH    those of the Python package; the interpreter has the packages that tools/dev lists
"""

import os
import platform
import shutil
from pathlib import Path

import lit.formats

source, build = Path(config.source_root), Path(config.build_root)

config.name = "reblock"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

iree = lit_config.params.get("iree")
package_python = lit_config.params.get("python")
directories = [
    build / "bin",
    build / "test/bin",
    config.llvm_tools,
    os.environ["PATH"],
    *([iree] if iree else []),
]
config.environment |= {
    "PATH": os.pathsep.join(map(str, directories)),
    "PYTHONPATH": os.pathsep.join([str(source / "tools/python"), str(build / "python")]),
    "PYTHONDONTWRITEBYTECODE": "1",
    "REBLOCK_OPTIONS": "--verify-each",
    "HOME": str(Path.home()),
    # Upstream's libraries are not instrumented, but poison memory from headers.
    "ASAN_OPTIONS": "allow_user_poisoning=0:detect_container_overflow=0:allocator_may_return_null=1",
}
config.substitutions += [
    ("%package_python", package_python or "false"),
    ("%python", config.python),
    ("%root", str(source)),
    ("%build", str(build)),
    ("%llvm_libraries", config.llvm_libraries),
    ("%mlir_dir", config.mlir_dir),
]

features = {
    "gpu": "gpu" in lit_config.params,
    "gtest": (build / "test/bin/reblock-unit-tests").exists(),
    "iree": iree,
    "large": "large" in lit_config.params,
    "onnx-nodes": "onnx-nodes" in lit_config.params,
    "package": package_python and (build / "python/reblock").exists(),
    "ptxas": shutil.which("ptxas"),
    "qemu": shutil.which("qemu-aarch64")
    and all(
        Path(f"/usr/{triple}/lib/crt1.o").exists() for triple in ("aarch64-linux-gnu", "arm-linux-gnueabihf")
    ),
    "sanitized": config.is_sanitized,
    "x86": platform.machine() == "x86_64",
}
config.available_features |= {name for name, is_present in features.items() if is_present}
