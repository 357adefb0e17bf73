"""Launches the kernels of emulator.ll."""

import ctypes
import struct
import sys
import unittest
from pathlib import Path

import numpy as np
from emulator import Emulator

from cuda_driver import DriverError

driver = Emulator()
driver.push_context(0)
bitcode = Path(sys.argv[2]).read_bytes()
header = struct.pack("<QQ", 0, len(bitcode))
image = ctypes.create_string_buffer(header + bitcode)
library = driver.get_handle("cuLibraryLoadData", ctypes.addressof(image) + len(header), 0, 0, 0, 0, 0, 0)
SOURCE = np.arange(64, dtype="i4")


def launch(name, scalar, grid_size=1, block_size=8, shared_bytes=32, source_offset=0):
    """Returns the output, and the statistics without the resources."""
    values = [driver.upload(SOURCE, source_offset), driver.upload(np.zeros_like(SOURCE)), scalar]
    parameters = [ctypes.c_size_t(value) for value in values]
    addresses = (ctypes.c_void_p * 3)(*map(ctypes.addressof, parameters))
    kernel = driver.get_handle("cuLibraryGetKernel", library, name.encode())
    driver.take_statistics()
    driver.call("cuLaunchKernel", kernel, grid_size, 1, 1, block_size, 1, 1, shared_bytes, 0, addresses, 0)
    return driver.download(values[1], SOURCE).tolist(), driver.take_statistics()[:-1]


class CounterTest(unittest.TestCase):
    def test_contiguous_words_fill_one_sector(self):
        self.assertEqual(launch("gather", 1)[1], (32, 1, 32, 1, 8 * 10))

    def test_words_16_bytes_apart_share_sectors_in_pairs(self):
        self.assertEqual(launch("gather", 4)[1], (32, 4, 32, 1, 8 * 10))

    def test_repeated_reads_of_a_block_count_once(self):
        self.assertEqual(launch("gather", 0)[1], (4, 1, 32, 1, 8 * 10))

    def test_each_block_counts_its_own_sectors(self):
        # The blocks write bytes 0 to 31, 4 to 35 and 8 to 39.
        self.assertEqual(launch("gather", 1, grid_size=3)[1], (96, 3, 96, 1 + 2 + 2, 3 * 8 * 10))

    def test_shared_memory_is_no_traffic(self):
        output, statistics = launch("reverse", 8)
        self.assertEqual(output[:8], [7, 6, 5, 4, 3, 2, 1, 0])
        self.assertEqual(statistics, (32, 1, 32, 1, 8 * 15))


class FaultTest(unittest.TestCase):
    def check_error(self, code, *arguments, **options):
        with self.assertRaisesRegex(DriverError, f"cuLaunchKernel fails with CUDA error {code}$"):
            launch(*arguments, **options)

    def test_missing_barrier(self):
        self.check_error(719, "reverse", 0)

    def test_barrier_that_some_threads_miss(self):
        self.check_error(719, "reverse", 7)

    def test_access_outside_a_buffer(self):
        self.check_error(700, "gather", 10)
        self.check_error(700, "reverse", 8, shared_bytes=28)

    def test_misaligned_access(self):
        self.check_error(716, "gather", 1, source_offset=2)

    def test_launch_limits(self):
        self.check_error(1, "gather", 0, grid_size=0)
        self.check_error(1, "gather", 0, grid_size=1 << 31)
        self.check_error(1, "gather", 0, block_size=1025)
        self.check_error(1, "gather", 0, shared_bytes=(48 << 10) + 1)


unittest.main(argv=sys.argv[:1])
