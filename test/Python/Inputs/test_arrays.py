import jax
import ml_dtypes
import numpy as np
import pytest
import reblock
from numpy.testing import assert_array_equal

import reference

X = np.arange(2 * 4 * 6 * 3, dtype="f4").reshape(2, 4, 6, 3)


def make_read_only(x):
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


def make_unaligned(x):
    return np.frombuffer(b"?" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "x",
    [
        X[:, ::2, ::-1],
        X.transpose(0, 2, 1, 3),
        np.asfortranarray(X),
        X[1:, :, 2:],
        np.broadcast_to(X[:1, :, :, :1], X.shape),
        make_read_only(X),
        make_read_only(X > 9),
        make_unaligned(X),
        X.astype(">f4"),
        X.astype(">c8").transpose(0, 2, 1, 3),
        X.astype(ml_dtypes.bfloat16)[:, ::2],
        X[:0],
        np.zeros(X.shape, [("tag", "i1"), ("x", "f4")])["x"],
    ],
)
def test_memory_layouts(x):
    y = reblock.space_to_depth(x, 2)
    assert type(y) is np.ndarray and y.flags.writeable and y.flags.c_contiguous
    assert y.dtype == x.dtype.newbyteorder("=")
    assert_array_equal(y, reference.space_to_depth(x, [2, 2]))


def test_one_integer_applies_to_each_dimension():
    assert_array_equal(reblock.pad(X, 1, np.int64(2), value=7), np.pad(X, (1, 2), constant_values=7))
    assert_array_equal(reblock.space_to_batch(X, [3], 1, 1), reference.space_to_batch(X, [3], [1], [1]))
    expected = reference.extract_patches(
        X, window=[3, 3], strides=[2, 2], dilations=[1, 1], padding=([1, 1], [0, 0])
    )
    assert_array_equal(reblock.extract_patches(X, 3, strides=2, low=1), expected)
    assert_array_equal(reblock.pad([1, 2], np.array([1]), [0], mode="wrap"), [2, 1, 2])


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "bool"])
def test_jax(dtype):
    y = reblock.pad(jax.numpy.asarray(X, dtype), 1, 0, value=1)
    assert isinstance(y, jax.Array) and y.dtype == dtype
    assert_array_equal(y, jax.numpy.pad(X.astype(y.dtype), (1, 0), constant_values=1))
    with pytest.raises(TypeError, match="pure_callback"):
        jax.jit(lambda x: reblock.pad(x, 1, 0))(y)


class Wrapper:
    """An array of a library that reblock does not know."""

    def __init__(self, array):
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def from_dlpack(array):
    return Wrapper(np.from_dlpack(array))


def test_any_library_with_dlpack():
    y = reblock.pad(Wrapper(X[::-1]), 0, 1, value=5)
    assert_array_equal(y.array, np.pad(X[::-1], (0, 1), constant_values=5))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: reblock.space_to_depth(X, 4),
            reblock.Error,
            "size 6 of dimension 2 to be a multiple of block size 4",
        ),
        (lambda: reblock.space_to_depth(X, (2, 2, 2)), reblock.Error, "rank"),
        (
            lambda: reblock.space_to_depth(X, 2, order="rcd"),
            reblock.Error,
            "'order' to be one of dcr, crd, but got 'rcd'",
        ),
        (lambda: reblock.space_to_depth(X, 2.0), TypeError, "'block' to be a 64-bit integer .* but got 2.0"),
        (lambda: reblock.space_to_depth(X, 0), reblock.Error, "positive"),
        (lambda: reblock.pad(X, (1, 1), (1, 1)), reblock.Error, "4"),
        (lambda: reblock.pad(X, 2, 0, mode="reflect"), reblock.Error, "less than its size 2"),
        (lambda: reblock.pad(X, 1, 0, mode="edge", value=1), reblock.Error, "no value in mode edge"),
        (lambda: reblock.pad(X, 2**62, 0), reblock.Error, "int64|64"),
        (lambda: reblock.pad(X[0, 0, 0], 2**50, 0), MemoryError, "4503599627370508 bytes"),
        (lambda: reblock.pad(X.astype("U"), 1, 0), TypeError, "<U32"),
        (lambda: reblock.pad(X.astype("O"), 1, 0), TypeError, "object"),
        (lambda: reblock.pad(X.astype(np.longdouble), 1, 0), TypeError, "not supported"),
        (lambda: reblock.extract_patches(X, 3, padding="same", low=1), reblock.Error, "no 'low'"),
        (lambda: reblock.extract_patches(X, (3, 3), strides=[1]), reblock.Error, "strides"),
        (lambda: reblock.accumulate_patches(X > 0, (4, 6), 1), reblock.Error, "i1"),
    ],
)
def test_invalid_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()
