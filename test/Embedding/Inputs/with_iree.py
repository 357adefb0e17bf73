"""IREE compiles and runs the linalg form of static, dynamic, gradient and unsigned programs."""

import subprocess
from pathlib import Path

import numpy as np

import reference
from program import Program

GEOMETRY = {"window": [3, 2], "strides": [2, 1], "dilations": [1, 2], "padding": "same"}
BORDER = {"low": [0, 2, 1, 0], "high": [0, 1, 2, 0], "mode": "reflect"}
BLOCKS = {"block": [2, 3], "low": [1, 0], "high": [1, 3]}
X = np.arange(2 * 4 * 6 * 3, dtype="f4").reshape(2, 4, 6, 3)


def run(text, inputs, entry, *passes):
    Path("program.mlir").write_text(text)
    subprocess.check_call(
        [
            "reblock-opt",
            "program.mlir",
            "--reblock-import",
            *passes,
            "--convert-reblock-to-linalg",
            "-o",
            "linalg.mlir",
        ]
    )
    targets = [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=host",
    ]
    subprocess.check_call(["iree-compile", *targets, "linalg.mlir", "-o", "module.vmfb"])
    for i, array in enumerate(inputs):
        np.save(f"in{i}.npy", array)
    files = [f"--input=@in{i}.npy" for i in range(len(inputs))]
    subprocess.check_call(
        ["iree-run-module", "--module=module.vmfb", f"--function={entry}", *files, "--output=@out.npy"]
    )
    return np.load("out.npy")


steps = [
    ("space_to_batch", BLOCKS),
    ("pad", BORDER),
    ("extract_patches", GEOMETRY),
    ("depth_to_space", {"block": [3, 2]}),
]
for unknown in ((), (0, 1, 2)):
    program = Program()
    program.add_chain(X, steps, unknown)
    expected = program.results[0].array
    assert np.array_equal(run(program.text(), [X], "main"), expected)

    cotangent = (np.arange(expected.size, dtype="f4") % 7).reshape(expected.shape)
    sizes = reference.apply(X, steps[:2]).shape[1:3]
    adjoints = [
        ("space_to_depth", steps[3][1]),
        ("accumulate_patches", {"sizes": sizes, **GEOMETRY}),
        ("unpad", BORDER),
        ("batch_to_space", BLOCKS),
    ]
    assert np.array_equal(
        run(program.text(), [X, cotangent], "main_vjp", "--reblock-vjp"), reference.apply(cotangent, adjoints)
    )

for dtype in ("i1", "u1", "u2", "u4"):
    x = (X + 100).astype(dtype)
    program = Program()
    program.add_chain(x, [*steps, ("unpad", BORDER)])
    assert np.array_equal(run(program.text(), [x], "main"), program.results[0].array), dtype

PAD_WITH_FILL = """
func.func @main(%x: tensor<2xui8>, %fill: tensor<ui8>) -> tensor<3xui8> {
  %paddings = arith.constant dense<[[1, 0]]> : tensor<1x2xi32>
  %y = "tf.PadV2"(%x, %paddings, %fill) : (tensor<2xui8>, tensor<1x2xi32>, tensor<ui8>) -> tensor<3xui8>
  return %y : tensor<3xui8>
}"""
assert run(PAD_WITH_FILL, [np.uint8([1, 255]), np.uint8(200)], "main").tolist() == [200, 1, 255]
