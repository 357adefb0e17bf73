"""Times random workloads beside a plain copy, to find the cliffs."""

from __future__ import annotations

import statistics
from collections.abc import Sequence

from timing import Compiled, find_fastest, list_copy_calls, measure_seconds
from workloads import generate_workload


def sweep(seeds: Sequence[int], most_megabytes: float, flags: Sequence[str]) -> str:
    """Prints each share of copy speed and then the worst, and returns the summary."""
    rows, slowest = [], 0.0
    for seed in seeds:
        workload = generate_workload(seed, most_megabytes)
        is_aligned = seed % 4 != 3
        compiled = Compiled(workload.make_program(), flags, 0 if is_aligned else 1)
        copy = find_fastest(list_copy_calls(compiled.inputs[0], compiled.outputs[0], "--threads=1" in flags))
        share = statistics.median(
            measure_seconds(copy, 0.005) / measure_seconds(compiled.call, 0.005) for _ in range(3)
        )
        megabytes = (compiled.inputs[0].nbytes + compiled.outputs[0].nbytes) / 1e6
        title = workload.name + ("" if is_aligned else " unaligned")
        line = f"{share:.2f}  seed {seed:<4} {megabytes:4.0f} MB  {title}"
        print(line, flush=True)
        rows.append((share, line))
        slowest = max(slowest, compiled.compile_seconds)
    print("\nThe worst:", *(line for _, line in sorted(rows)[:20]), sep="\n")
    shares = [share for share, _ in rows]
    return (
        f"{len(rows)} cases: {statistics.geometric_mean(shares):.2f} of copy speed (geometric mean), "
        f"worst {min(shares):.2f}, {sum(share < 0.2 for share in shares)} under 0.2; "
        f"the slowest compiles in {slowest:.2f} s"
    )
