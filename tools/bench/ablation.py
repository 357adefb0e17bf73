"""Switches off each heuristic of the machine model in turn, and times what changes."""

from __future__ import annotations

import functools
import statistics
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import reblock

from library import Array
from timing import Call, copy_with_alignment, measure_seconds
from workloads import Workload, depth, pad, patches

NEVER = 1 << 30
# The overrides that switch each heuristic off.
HEURISTICS = {
    "write order of small results": "smallFootprintRatio=0",
    "store prefetches": f"storePrefetchRatio={NEVER}",
    "load prefetches": f"loadPrefetchRatio={NEVER}",
    "no prefetch of small sources": "cachedSourceRatio=0",
    "next-row prefetches": "maxPrefetchedRowLines=0",
    "non-temporal stores": f"nonTemporalRatio={NEVER}",
    "write combining": "maxCombinedRangeCount=0",
    "memcpy": "maxMemcpyBytes=0",
    "partition of each peeled part": "minSharedPartitionTripCount=0",
    "unpartitioned short loops": "maxUnpartitionedTripCount=0",
    "cost of ranges": "rangeCost=0",
    "cost of whole lines": "wholeLineStoreWeight=1",
    "cost of spills": f"spillCodeSize={NEVER},nonTemporalSpillCodeSize={NEVER}",
    "cost of partial and touched lines": "partialLineCost=0,touchedLineCost=0",
    "shuffles in halves": "hasSplitVectors=0",
    "narrow vectors": f"narrowVectorCostRatio={NEVER}",
    "peeling": "peelStrideVectors=0",
    "peeling by dynamic channels": "peelStridePixels=0",
    "unpeeled short rows": "maxUnpeeledRowVectors=0",
    "padded reductions": "maxPaddedReductionLength=0",
    "interior row versions": "versionsInteriorRows=0",
    "unswitching": "maxUnswitchedInstructions=-1",
    "channel versions": "maxVersionedChannelCount=0",
    "overlapped vectors": f"minOverlappedLaneCount={NEVER}",
    "cache blocks": "minUnblockedRunBytes=0",
    "split window sums": "maxSplitTapCount=0",
    "unrolled window sums": "maxSumUnrollTripCount=0",
    "interchange": "smallStrideBytes=1",
    "line occupancy": "maxLineOccupancy=1",
    "reduction row blocks": "maxRevisitPeriod=0",
    "blocking around large strides": "maxBlockedTripCount=0",
    "alternating order": "maxAlternatingTripCount=0",
    "unrolling of large strides": "maxLargeStrideUnrollTripCount=0",
    "unrolling": "maxUnrollSize=0",
    "packed short rows": f"minPackedRowLength={NEVER}",
    "window chunks down the image": f"minCachedColumnCount={NEVER}",
}
# What neither the layers nor the sweep has.
EXTRA_WORKLOADS = [
    Workload("pad of one long row", "f4", [1, 4_000_000], [pad([0, 512], "reflect")]),
    Workload("dynamic channels", "u1", [1, 1080, 1920, 3], [depth("space_to_depth", 2)], (0, 1, 2, 3)),
    Workload("pad, dynamic channels", "f4", [8, 224, 224, 3], [pad([0, 3, 3, 0])], (0, 1, 2, 3)),
    Workload("col2im, 7x7", "f4", [1, 256, 256, 49], [patches([7, 7], sizes=[256, 256])]),
]
ROUND_COUNT = 5


@dataclass
class Case:
    title: str
    text: str
    make_inputs: Callable[[], list[Array]]

    @staticmethod
    def from_workload(workload: Workload) -> Case:
        def make_inputs() -> list[Array]:
            return [value.array for value in workload.make_program().arguments]

        return Case(workload.name, workload.make_program().text(), make_inputs)


def list_plans(build: Path, cases: Sequence[Case], overrides: str) -> list[str]:
    options = "explain" + (f" tune={overrides}" if overrides else "")
    output = subprocess.check_output(
        [
            build / "bin/reblock-opt",
            "--split-input-file",
            "--reblock-import",
            f"--reblock-lower-kernels=all-ops {options}",
            "-o",
            "/dev/null",
        ],
        input="\n// -----\n".join(case.text for case in cases),
        text=True,
    )
    return output.split("kernel 0:")[1:]


def time_case(case: Case, variants: Sequence[str]) -> list[float]:
    """The time with each of `variants` as overrides, over the time with none."""

    inputs = [copy_with_alignment(array) for array in case.make_inputs()]
    calls: list[Call] = [
        functools.partial(reblock.compile(case.text, tune=overrides), *inputs)
        for overrides in ["", *variants]
    ]
    expected = np.asarray(calls[0]())
    for overrides, call in zip(variants, calls[1:], strict=True):
        if not np.array_equal(np.asarray(call()), expected):
            raise ValueError(f"--tune={overrides} changes the result of {case.title}")
    measure = functools.partial(measure_seconds, budget=0.005)
    rounds = [list(map(measure, calls)) for _ in range(ROUND_COUNT)]
    return [statistics.median(times[i] / times[0] for times in rounds) for i in range(1, len(calls))]


def measure_ablation(build: Path, cases: Sequence[Case], sample_count: int = 30) -> str:
    """Times up to `sample_count` of the cases whose plan each heuristic changes."""
    plans = list_plans(build, cases, "")
    changed = {"(none: the noise)": list(range(len(cases)))}
    for name, overrides in HEURISTICS.items():
        pairs = zip(plans, list_plans(build, cases, overrides), strict=True)
        changed[name] = [index for index, (before, after) in enumerate(pairs) if before != after]
    samples = {name: indices[:: len(indices) // (sample_count + 1) + 1] for name, indices in changed.items()}

    slowdowns: dict[str, list[float]] = {name: [] for name in changed}
    for index, case in enumerate(cases):
        if names := [name for name, sample in samples.items() if index in sample]:
            variants = [HEURISTICS.get(name, "") for name in names]
            for name, ratio in zip(names, time_case(case, variants), strict=True):
                print(f"{ratio:.2f}  {name}: {case.title}", flush=True)
                slowdowns[name].append(ratio)

    table = (
        "| Switched off | Plans changed | Time: geometric mean | Least | Greatest |\n|---|--:|--:|--:|--:|\n"
    )
    for name, ratios in slowdowns.items():
        figures = [f"{f(ratios):.2f}" if ratios else "" for f in (statistics.geometric_mean, min, max)]
        table += f"| {name} | {len(changed[name])} | {' | '.join(figures)} |\n"
    return table
