"""JAX arrays, outside its transformations."""

from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from . import _calls, _native, _numpy


def make_scalar(value: Any, like: Any) -> Any:
    return np.asarray(value, like.dtype)


def run(function: _native.Function, arrays: Sequence[Any]) -> list[Any]:
    if any(isinstance(array, jax.core.Tracer) for array in arrays):
        raise TypeError(
            "expected concrete arrays, but got a JAX tracer; call reblock through jax.pure_callback"
        )
    devices = next(array for array in arrays if isinstance(array, jax.Array)).devices()
    if len(devices) != 1:
        raise TypeError(f"expected an array on one device, but got one on {len(devices)}")
    (device,) = devices
    if device.platform == "cpu":
        return [jax.device_put(result, device, may_alias=True) for result in _numpy.run(function, arrays)]

    def allocate(shape: list[int], type_name: str) -> tuple[Any, int]:
        array = jax.numpy.empty(shape, type_name, device=device).block_until_ready()
        if array.dtype.name != type_name:
            raise TypeError(f"a result of type {type_name} needs the option jax_enable_x64")
        return array, array.unsafe_buffer_pointer()

    def export_array(x: Any, is_compact: bool) -> Any:
        return x.__dlpack__(stream=stream) if isinstance(x, jax.Array) else _numpy.export_array(x, is_compact)

    stream = device.get_stream_for_external_ready_events()
    results = _calls.run_on_gpu(function, arrays, export_array, allocate, stream)
    # JAX does not know of the kernels, so it could read a result or reuse an input too early.
    _native.wait_for_stream(stream)
    return results
