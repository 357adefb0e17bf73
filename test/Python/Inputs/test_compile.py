import numpy as np
import pytest
import reblock
from numpy.testing import assert_array_equal

PROGRAM = """
func.func @shift(%x: tensor<?xf32>, %count: index) -> (tensor<?xf32>, index) {
  %y = reblock.pad %x low [%count] high [0] mode reflect : tensor<?xf32> -> tensor<?xf32>
  return %y, %count : tensor<?xf32>, index
}
func.func @negate(%x: tensor<*xf32>) -> tensor<*xf32> {
  %y = "tf.Neg"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
"""
X = np.arange(6, dtype="f4")


def test_several_results_and_a_python_number():
    y, count = reblock.compile(PROGRAM, entry="shift")(X[::2], 2)
    assert_array_equal(y, [4, 2, 0, 2, 4])
    assert count.dtype == np.int64 and count == 2


def test_unranked_argument_takes_each_rank():
    negate = reblock.compile(PROGRAM, "negate", threads=1, optimize=False)
    for x in (X, X.reshape(2, 3).T, X[3]):
        assert_array_equal(negate(x), -x)


def test_sources(tmp_path):
    path = tmp_path / "program.mlir"
    path.write_text(PROGRAM, "utf-8-sig")
    for source in (path, str(path), path.read_bytes()):
        assert_array_equal(reblock.compile(source, "negate")(X), -X)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: reblock.compile(PROGRAM), reblock.Error, "expected one public function, but found 2"),
        (
            lambda: reblock.compile("\nfunc.func @f() { oops }"),
            reblock.Error,
            "<string>:2:18: custom op 'oops'",
        ),
        (lambda: reblock.compile("missing.mlir"), reblock.Error, "missing.mlir.*No such file"),
        (lambda: reblock.compile(PROGRAM, "shift", thread=1), reblock.Error, "no such option thread"),
        (lambda: reblock.compile(PROGRAM, "shift", cpu="z80"), reblock.Error, "z80"),
        (lambda: reblock.compile(PROGRAM, "shift")(X), TypeError, "expected 2 arrays, but got 1"),
        (lambda: reblock.compile(PROGRAM, "shift")(X, 6), reblock.Error, "padding 6 .* less than its size 6"),
        (
            lambda: reblock.compile(PROGRAM, "shift")(X.astype("f8"), 1),
            reblock.Error,
            "input 0: expected .*f32",
        ),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
