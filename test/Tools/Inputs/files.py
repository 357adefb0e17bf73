"""reblock-run on files as users have them."""

import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np

PAD = Path(sys.argv[1]).read_bytes()
X = np.arange(6, dtype="f4").reshape(2, 3)


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def run(data, *flags, program=PAD):
    Path("x.npy").write_bytes(data)
    return subprocess.run(
        ["reblock-run", "--input=x.npy", *flags], input=program, capture_output=True, check=False
    )


def expect_success(data, program=PAD):
    assert run(data, "--output=y.npy", program=program).returncode == 0
    assert np.array_equal(np.load("y.npy"), X[[1, 0, 1]])


def expect_error(data, words, *flags, program=PAD):
    Path("y.npy").write_text("old")
    done = run(data, "--output=y.npy", *flags, program=program)
    assert done.returncode == 1 and "error: " in done.stderr.decode() and words in done.stderr.decode(), done
    assert Path("y.npy").read_text() == "old" and sorted(p.name for p in Path().iterdir()) == [
        "x.npy",
        "y.npy",
    ]


for version in (1, 2, 3):
    expect_success(saved(X, (version, 0)))
expect_success(saved(np.asfortranarray(X)))
expect_success(saved(np.asfortranarray(X.astype(">f4"))))
expect_success(saved(X), b"\xef\xbb\xbf" + PAD.replace(b"\n", b"\r\n"))
expect_success(saved(X), subprocess.check_output(["reblock-opt", "--emit-bytecode"], input=PAD))

expect_error(
    saved(X)[:-1], "'x.npy': expected 24 bytes of data for shape (2, 3), but the file is truncated after 23"
)
expect_error(saved(X)[:30], "truncated after 30")
expect_error(b"", "found an empty one")
expect_error(b"PK\3\4", "a .npz archive")
expect_error(pickle.dumps(X), "found a pickle")
expect_error(saved(X.astype(object)), "pickled Python objects")
expect_error(
    saved(X.astype("f8")), "expected tensor<?x3xf32> (dtype f4), but found shape (2, 3) and dtype <f8"
)
expect_error(saved(X.T), "found shape (3, 2)")
expect_error(saved(X), "expected 1 input files", "--input=x.npy")
expect_error(saved(X), "expected 1 output files, but got 2", "--output=z.npy")
expect_error(
    saved(X[:1]),
    "<stdin>:2:8: 'reblock.pad' op expected reflect padding 1 of dimension 0 to be less than its size 1",
)
expect_error(
    saved(X),
    "out of memory",
    program=PAD.replace(b"low [1,", b"low [99999999999999,").replace(b"mode reflect", b""),
)
twice = PAD.replace(b"-> tensor<?x3xf32> {", b"-> (tensor<?x3xf32>, tensor<?x3xf32>) {")
twice = twice.replace(b"return %y : ", b"return %y, %x : tensor<?x3xf32>, ")
expect_error(saved(X), "missing/z.npy", "--output=missing/z.npy", program=twice)


def make_identity(element):
    tensor = f"tensor<2x{element}>"
    return f"func.func @f(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}".encode()


# A signless integer takes both signs, but a quantized type and a float only their own format.
BYTES = saved(np.uint8([1, 255]))
assert run(BYTES, program=make_identity("i8")).stdout == b"[ 1 -1]\n"
expect_error(BYTES, "dtype |u1", program=make_identity("!quant.uniform<i8:f32, 0.5>"))
expect_error(saved(np.int8([1, 2])), "dtype |i1", program=make_identity("ui8"))
assert run(BYTES.replace(b"|u1", b"<f1"), program=make_identity("f8E5M2")).returncode == 0
expect_error(BYTES.replace(b"|u1", b"<f1"), "dtype <f1", program=make_identity("f8E4M3FN"))

# Results print as NumPy prints them.
numbers = np.random.default_rng(0)
for element, array in [
    ("i32", numbers.integers(-99, 999, (2, 2, 30), "i4")),
    ("i64", np.arange(7 * 8 * 50).reshape(7, 8, 50)),
    ("i1", np.array([True, False])),
    ("f32", np.array([[0.1, -2, 30.25], [np.nan, np.inf, 0]], "f4")),
    ("f64", numbers.random(20)),
    ("f64", np.array([1e-9, 2.5e12])),
    ("f16", np.array(3, "f2")),
    ("f32", np.zeros((0, 2), "f4")),
    ("complex<f32>", np.array([1 + 2j, -0.5 - 10j], "c8")),
]:
    tensor = f"tensor<{'?x' * array.ndim}{element}>"
    identity = f"func.func @f(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}"
    printed = run(saved(array), program=identity.encode()).stdout.decode()
    assert printed == f"{array}\n", printed
