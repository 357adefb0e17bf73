"""The commands `reblock-opt` and `reblock-run`."""

import os
import signal
import sys
from collections.abc import Callable, Sequence

from . import _native


def _run_tool(main: Callable[[Sequence[bytes]], int]) -> int:
    # Python's own handlers would not run before the tool returns.
    for number in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    return main([os.fsencode(argument) for argument in sys.argv])


def run_opt_tool() -> int:
    return _run_tool(_native.run_opt_tool)


def run_run_tool() -> int:
    return _run_tool(_native.run_run_tool)
