"""The calls of the CUDA driver, or of its emulator, that checking a library needs."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from library import Array

CAPTURE_MODE_GLOBAL = 0
STREAM_NON_BLOCKING = 1


class DriverError(Exception):
    """A function of the driver returned an error."""


class Driver:
    """Handles and device addresses are integers. Copies use the default stream."""

    def __init__(self, emulator: Path | str | None) -> None:
        self.library = ctypes.CDLL(str(emulator or "libcuda.so.1"))
        self.allocations: list[int] = []
        self.call("cuInit", 0)

    def call(self, name: str, *arguments: Any) -> None:
        if result := self.library[name](
            *(ctypes.c_size_t(a) if isinstance(a, int) else a for a in arguments)
        ):
            raise DriverError(f"{name} fails with CUDA error {result}")

    def get_handle(self, name: str, *arguments: Any) -> int:
        """Calls a function whose first parameter receives its result."""
        handle = ctypes.c_size_t()
        self.call(name, ctypes.byref(handle), *arguments)
        return handle.value

    def push_context(self, ordinal: int) -> None:
        """Makes the device's primary context current, which PyTorch shares."""
        device = self.get_handle("cuDeviceGet", ordinal)
        self.call("cuCtxPushCurrent_v2", self.get_handle("cuDevicePrimaryCtxRetain", device))

    def allocate(self, byte_count: int) -> int:
        self.allocations.append(self.get_handle("cuMemAlloc_v2", max(byte_count, 1)))
        return self.allocations[-1]

    def free_all(self) -> None:
        while self.allocations:
            self.call("cuMemFree_v2", self.allocations.pop())

    def write(self, address: int, array: Array) -> None:
        self.call("cuMemcpyHtoDAsync_v2", address, array.tobytes(), array.nbytes, 0)
        self.call("cuStreamSynchronize", 0)

    def upload(self, array: Array, offset: int = 0) -> int:
        """Copies `array` to `offset` bytes past the start of a new allocation."""
        address = self.allocate(array.nbytes + offset) + offset
        self.write(address, array)
        return address

    def download(self, address: int, like: Array, stream: int = 0) -> Array:
        """Waits for `stream` first."""
        array = np.empty(like.shape, like.dtype)
        self.call("cuStreamSynchronize", stream)
        self.call("cuMemcpyDtoH_v2", array.ctypes.data, address, array.nbytes)
        return array

    def create_stream(self) -> int:
        return self.get_handle("cuStreamCreate", STREAM_NON_BLOCKING)

    def capture_graph(self, stream: int, enqueue: Callable[[], None]) -> Callable[[], None]:
        """Returns a function that replays what `enqueue` puts on `stream`."""
        graph = ctypes.c_void_p()
        self.call("cuStreamBeginCapture_v2", stream, CAPTURE_MODE_GLOBAL)
        try:
            enqueue()
        finally:
            self.call("cuStreamEndCapture", stream, ctypes.byref(graph))
        executable = self.get_handle("cuGraphInstantiateWithFlags", graph, 0)
        return lambda: self.call("cuGraphLaunch", executable, stream)
