"""Calls libraries as a CUDA application would. The second argument is a directory for them."""

import _ctypes
import ctypes
import os
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
from emulator import Emulator

from library import CUDA_HOST, CUDA_MANAGED, Library, RefusedError, describe

X = np.arange(2048, dtype="f4").reshape(1, 512, 4)
TABLE = X[:, ::-1] * 3
SHIFTS = np.arange(2048, dtype="f4").reshape(X.shape) % 7

# The constant is too large for the PTX. A scalar is extracted from %shifts, so it stays on the host, and a
# kernel reads it too. It takes three launches to pass it by value. The sum goes through a temporary.
PROGRAM = f"""
!all = tensor<1x512x4xf32>
func.func @main(%x: !all, %shifts: !all) -> tensor<1x?x4xf32> {{
  %table = arith.constant dense<"0x{TABLE.tobytes().hex()}"> : !all
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %shift = tensor.extract %shifts[%c0, %c0, %c1] : !all
  %integer = arith.fptosi %shift : f32 to i32
  %low = arith.index_cast %integer : i32 to index
  %0 = arith.addf %x, %table : !all
  %1 = arith.addf %0, %shifts : !all
  %sum = reblock.accumulate_patches %1 sizes [515] window [4] valid : !all -> tensor<1x515x1xf32>
  %patches = reblock.extract_patches %sum window [4] valid : tensor<1x515x1xf32> -> !all
  %y = reblock.pad %patches low [0, %low, 0] high [0, 0, 0] : !all -> tensor<1x?x4xf32>
  return %y : tensor<1x?x4xf32>
}}
"""
SUM = sum(np.pad((X + TABLE + SHIFTS)[0, :, tap], (tap, 3 - tap)) for tap in range(4))
EXPECTED = np.pad(np.lib.stride_tricks.sliding_window_view(SUM, 4), [(1, 0), (0, 0)])[None]

PATH = Path(sys.argv[2]) / "libkernel.so"
subprocess.run(["reblock-compile", "--target=gpu-emulator", "-o", PATH], input=PROGRAM, text=True, check=True)
driver = Emulator()


def run_on_new_thread(function):
    with ThreadPoolExecutor(1) as executor:
        executor.submit(function).result()


class RuntimeTest(unittest.TestCase):
    """Each test loads the library, and must get all resources back when it is unloaded."""

    def setUp(self):
        self.contexts = [driver.get_handle("cuDevicePrimaryCtxRetain", device) for device in (0, 1)]
        self.streams = []
        for context in reversed(self.contexts):
            driver.call("cuCtxPushCurrent_v2", context)
            self.streams.insert(0, driver.create_stream())
        self.resource_count = driver.take_statistics().resource_count
        self.library, self.shifts = Library(PATH), SHIFTS.copy()

    def tearDown(self):
        self.assertEqual(driver.get_handle("cuCtxGetCurrent"), self.contexts[0])
        _ctypes.dlclose(self.library.handle._handle)
        driver.free_all()
        self.assertEqual(driver.take_statistics().resource_count, self.resource_count)
        for _ in self.contexts:
            driver.get_handle("cuCtxPopCurrent_v2")

    def make_tensors(self, device=0):
        driver.call("cuCtxPushCurrent_v2", self.contexts[device])
        tensors = [describe(array, driver.upload(array)) for array in (X, np.zeros_like(EXPECTED))]
        driver.get_handle("cuCtxPopCurrent_v2")
        for tensor in tensors:
            tensor.device_id = device
        return tensors

    def bind(self, source, dest, stream=0):
        return self.library.bind([source, describe(self.shifts)], [dest], stream)

    def check_result(self, dest):
        driver.call("cuCtxPushCurrent_v2", self.contexts[dest.device_id])
        np.testing.assert_array_equal(driver.download(dest.data, EXPECTED), EXPECTED)
        driver.write(dest.data, np.zeros_like(EXPECTED))
        driver.get_handle("cuCtxPopCurrent_v2")

    def test_each_device_on_any_stream_and_thread(self):
        for device in (1, 0, 1):
            source, dest = self.make_tensors(device)
            for stream in (0, self.streams[device]):
                call = self.bind(source, dest, stream)
                call()
                self.check_result(dest)
                run_on_new_thread(call)
                self.check_result(dest)

    def test_graph_keeps_the_parameters_of_its_capture(self):
        source, dest = self.make_tensors()
        replay = driver.capture_graph(self.streams[0], self.bind(source, dest, self.streams[0]))
        self.assertFalse(driver.download(dest.data, EXPECTED).any())
        self.shifts[...] = -1
        for _ in range(2):
            replay()
            self.check_result(dest)

    def test_managed_and_pinned_memory(self):
        source, dest = self.make_tensors(device=1)
        for device_type, arguments in [
            (CUDA_HOST, ["cuMemAllocHost_v2", X.nbytes]),
            (CUDA_MANAGED, ["cuMemAllocManaged", X.nbytes, 1]),
        ]:
            source.data, source.device_type, source.device_id = driver.get_handle(*arguments), device_type, 0
            driver.allocations.append(source.data)
            ctypes.memmove(source.data, X.ctypes.data, X.nbytes)
            self.bind(source, dest)()
            self.check_result(dest)

    def test_failed_initialization_is_repeated(self):
        source, dest = self.make_tensors()
        with mock.patch.dict(os.environ, CUDA_VISIBLE_DEVICES="-1"):
            self.assertRaisesRegex(RefusedError, "cannot find a device", self.bind(source, dest))
        self.bind(source, dest)()
        self.check_result(dest)

    def test_tensors_on_two_devices(self):
        call = self.bind(self.make_tensors(0)[0], self.make_tensors(1)[1])
        self.assertRaisesRegex(RefusedError, "output 0: expected device 0, .* but got device 1", call)

    def test_stream_on_another_device(self):
        call = self.bind(*self.make_tensors(0), self.streams[1])
        self.assertRaisesRegex(RefusedError, "the tensors' device 0, but got one on device 1", call)

    def test_missing_device(self):
        source, dest = self.make_tensors()
        source.device_id = dest.device_id = 2
        self.assertRaisesRegex(RefusedError, "invalid device ordinal", self.bind(source, dest))

    def test_failed_launch(self):
        call = self.bind(describe(X, X.ctypes.data), self.make_tensors()[1])
        self.assertRaisesRegex(RefusedError, "illegal memory access", call)


unittest.main(argv=sys.argv[:1])
