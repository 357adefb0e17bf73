import multiprocessing
import resource
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import reblock
from numpy.testing import assert_array_equal

count_compilations = reblock._native.Op.get_compilation_count
IMAGE = np.random.default_rng(0).random((1, 1024, 1024, 3), "f4")


def check_padded_image(amount=1):
    pads = (0, amount, amount, 0)
    assert_array_equal(reblock.pad(IMAGE, pads, pads), np.pad(IMAGE, [(n, n) for n in pads]))


def test_changing_sizes_share_a_kernel():
    before = count_compilations()
    for size in range(2, 600):
        x = IMAGE[0, :size, : size + 3].copy()
        expected = np.pad(x, [(size % 5, 1), (0, 0), (0, 0)], constant_values=size)
        assert_array_equal(reblock.pad(x, (size % 5, 0, 0), (1, 0, 0), value=size), expected)
    assert count_compilations() - before == 3
    with pytest.raises(reblock.Error, match="-4"):
        reblock.pad(x, (-4, 0, 0), (1, 0, 0), value=0)
    assert count_compilations() - before == 3


def test_frequent_size_gets_its_own_kernel():
    for size in (8, 16, 32):
        reblock.space_to_depth(IMAGE[:, :size], 2)
    before = count_compilations()
    for _ in range(400):
        reblock.space_to_depth(IMAGE, 2)
    assert count_compilations() - before == 1


def test_results_reuse_memory_only_once_free():
    first, second = reblock.pad(IMAGE, 0, 1), reblock.pad(IMAGE, 0, 1)
    assert not np.shares_memory(first, second)
    del first, second
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(20):
        reblock.pad(IMAGE, 0, 1)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < 20


def test_calls_from_several_threads():
    reblock.clear_caches()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check_padded_image, [1, 2, 3, 4, 5] * 4))


def test_call_releases_the_gil():
    reblock.pad(IMAGE, 1, 0)
    started, has_run = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: (started.wait(), has_run.set()))
    thread.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        started.set()
        assert any(reblock.pad(IMAGE, 1, 0) is None or has_run.is_set() for _ in range(200))
    finally:
        sys.setswitchinterval(interval)


def count_threads_after_call():
    reblock.set_thread_count(3)
    check_padded_image()
    check_padded_image(7)
    return len(list(Path("/proc/self/task").iterdir()))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_fork():
    check_padded_image()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_threads_after_call).get(60) == 3
