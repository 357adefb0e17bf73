import contextlib
import ctypes
import shutil
import sys
import types
from pathlib import Path

import numpy as np
import pytest
import reblock
from numpy.testing import assert_array_equal

from cuda_driver import Driver
from library import CUDA, DLTensor

driver = Driver(Path(shutil.which("reblock-run")).parent / "../lib/reblock-emulator/libcuda.so.1")
driver.push_context(0)
stream = driver.create_stream()
get_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.POINTER(DLTensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class DeviceArray:
    """A copy of the whole buffer of `view` on the device, with the strides of `view`."""

    __module__ = "cupy"
    device = contextlib.nullcontext()

    def __init__(self, view):
        self.view, self.dtype = view, view.dtype
        base = view if view.base is None else view.base
        self.data = types.SimpleNamespace(ptr=driver.upload(base) + view.ctypes.data - base.ctypes.data)

    def copy(self, order):
        return DeviceArray(self.view.copy(order))

    def __dlpack__(self, stream):
        capsule = self.view.__dlpack__()
        tensor = get_capsule_pointer(capsule, b"dltensor").contents
        tensor.data, tensor.device_type = self.data.ptr, CUDA
        return capsule

    def get(self):
        return driver.download(self.data.ptr, self.view, stream)


sys.modules["cupy"] = types.SimpleNamespace(
    ndarray=DeviceArray,
    asnumpy=np.asarray,
    empty=lambda shape, dtype: DeviceArray(np.zeros(shape, dtype)),
    cuda=types.SimpleNamespace(get_current_stream=lambda: types.SimpleNamespace(ptr=stream)),
)
X = np.arange(48, dtype="f4").reshape(6, 8).copy()


@pytest.mark.parametrize("x", [X, X.T, X[::2], X[1:], X[2:], X[3:]])
@pytest.mark.parametrize("amount", [0, 1, 2])
def test_pad(x, amount):
    y = reblock.pad(DeviceArray(x), amount, 0, value=9)
    assert_array_equal(y.get(), np.pad(x, (amount, 0), constant_values=9))


def test_work_is_queued_on_the_current_stream():
    x, results = DeviceArray(X), []
    function = reblock.compile("""
      func.func @main(%x: tensor<?x8xf32>, %count: index) -> tensor<?x8xf32> {
        %y = reblock.pad %x low [%count, 0] high [0, 0] mode edge : tensor<?x8xf32> -> tensor<?x8xf32>
        return %y : tensor<?x8xf32>
      }""")
    y = function(x, 3)
    driver.write(y.data.ptr, y.view)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cupy.empty", lambda shape, dtype: y)
        replay = driver.capture_graph(stream, lambda: results.append(function(x, 3)))
    assert not y.get().any()
    replay()
    assert_array_equal(y.get(), np.pad(X, [(3, 0), (0, 0)], "edge"))
