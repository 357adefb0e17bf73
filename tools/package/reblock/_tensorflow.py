"""TensorFlow's eager tensors, in host memory."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from . import _numpy
from ._native import Function

make_scalar = _numpy.make_scalar


def run(function: Function, arrays: Sequence[Any]) -> list[Any]:
    return [tf.convert_to_tensor(result) for result in _numpy.run(function, arrays)]
