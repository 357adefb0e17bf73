"""Compares what the emulator counts with answers worked out on paper, and with the limits."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from reference import is_same
from workloads import END, LAYERS, LAYOUTS, Workload, slice_along

DIRECTORY = Path(sys.argv[1])


def run_workload(workload):
    """Returns the shares of sectors read and written, the instructions for 16 bytes, and the plan."""
    program = workload.make_program()
    np.save(DIRECTORY / "in.npy", program.arguments[0].array)
    files = [f"--input={DIRECTORY}/in.npy", f"--output={DIRECTORY}/out.npy"]
    command = ["reblock-run", "--backend=gpu-emulator", "--benchmark", "--explain", *files]
    report = subprocess.check_output(command, input=program.text(), text=True)
    assert is_same(np.load(DIRECTORY / "out.npy"), program.results[0].array), workload.name
    counts = re.search(r"sectors used: (.*) read, (.*) written; (.*) instructions per 16 bytes\n$", report)
    return *map(float, counts.groups()), report


# Each sector has eight floats.
assert run_workload(Workload("first half", "f4", [4096, 8], [slice_along(2, 1, 0, 4)]))[:2] == (0.5, 1)
assert run_workload(Workload("even rows", "f4", [4096, 8], [slice_along(2, 0, 0, END, 2)]))[:2] == (1, 1)

for workload in [*LAYERS, *LAYOUTS]:
    is_forward = workload.steps[0][0] != "accumulate_patches"
    if is_forward and not workload.unknown and np.prod(workload.shape) < 2e7:
        read, written, instruction_count, _ = run_workload(workload)
        assert read >= 0.75 and written >= 0.85 and instruction_count <= 150, (
            f"{workload.name}: {read} read, {written} written, {instruction_count} instructions"
        )

# A long sum with few results is split: no thread adds more than 64 values.
for low, unknown in [(100_000, ()), (100_000, (0,)), (600, ())]:
    step = ("unpad", {"low": [low, 0], "high": [7, 0], "mode": "edge"})
    plan = run_workload(Workload("wide edge", "i4", [low + 10, 3], [step], unknown))[-1]
    grid_size = re.search(r"launch grid (\w+)", plan)[1]
    assert "buffer[" in plan and (unknown or int(grid_size) * 256 * 64 >= low * 3), plan
