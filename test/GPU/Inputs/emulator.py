"""A driver with the emulator's statistics. The emulator's path is the first argument."""

import ctypes
import sys
from collections import namedtuple

from cuda_driver import Driver

Statistics = namedtuple(
    "Statistics", "read_bytes read_sectors written_bytes written_sectors instruction_count resource_count"
)


class Emulator(Driver):
    def __init__(self):
        super().__init__(sys.argv[1])

    def take_statistics(self):
        fields = (ctypes.c_int64 * len(Statistics._fields))()
        self.library.reblockEmulatorTakeStatistics(fields)
        return Statistics(*fields)
