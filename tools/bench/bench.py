"""Times reblock beside a plain copy and its peers. docs/performance.md has the method."""

from __future__ import annotations

import argparse
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import report
from ablation import EXTRA_WORKLOADS, Case, measure_ablation
from growth import measure_growth
from sweep import sweep
from workloads import LAYERS, LAYOUTS, TRANSPOSES, generate_workload, networks

HERE = Path(__file__).resolve().parent
DOCS = HERE.parents[1] / "docs"
ENVIRONMENTS = {
    **dict.fromkeys(["TensorFlow", "XLA", "ONNX Runtime", "OpenVINO"], "peers/pypi"),
    **dict.fromkeys(["PyTorch", "Inductor"], "peers/torch"),
    "IREE": "iree",
}
# Freed memory stays mapped, so that no peer pays page faults for its outputs. reblock gets the defaults.
SETTINGS = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 34), "MALLOC_ARENA_MAX": "1"}
ROUNDS = 3


class Worker:
    """It is stopped between requests, so that its spinning threads disturb nobody."""

    def __init__(self, name: str, options: argparse.Namespace, scratch: Path) -> None:
        python = (
            options.environments / ENVIRONMENTS[name] / "bin/python"
            if name in ENVIRONMENTS
            else sys.executable
        )
        self.process = subprocess.Popen(
            [python, HERE / "worker.py", name, options.build, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=os.environ | ({} if name.startswith("reblock") else SETTINGS),
        )
        self.name, self.version = name, self.read()

    def read(self) -> Any:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            sys.exit(f"error: {self.process.args!r} ended with status {self.process.wait()}")
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(line)

    def send_request(self, title: str | None = None) -> Any:
        """Prepares a workload, or times the one that is prepared."""
        self.process.send_signal(signal.SIGCONT)
        print(json.dumps(title), file=self.process.stdin, flush=True)
        return self.read()


def compare(
    titles: Iterable[str], names: Sequence[str], options: argparse.Namespace, scratch: Path
) -> tuple[report.Timings, str]:
    """Returns the timings, and the versions of the peers."""
    workers: list[Worker] = []
    timings: report.Timings = {}
    try:
        workers.extend(Worker(name, options, scratch) for name in names)
        for title in titles:
            ready = []
            for worker in workers:
                if not (problem := worker.send_request(title)):
                    ready.append(worker)
                elif worker.name.startswith("reblock"):
                    sys.exit(f"error: {title}: {problem}")
                else:
                    print(f"{title}: {worker.name} is left out: {problem}")
            rounds = [[worker.send_request() for worker in ready] for _ in range(ROUNDS)]
            timings[title] = {w.name: statistics.median(r[i] for r in rounds) for i, w in enumerate(ready)}
            print(
                f"{title}:", ", ".join(f"{n} {t * 1e6:.0f} us" for n, t in timings[title].items()), flush=True
            )
    finally:
        for worker in workers:
            worker.process.kill()
    return timings, ", ".join(f"{worker.name} {worker.version}" for worker in workers if worker.version)


def time_layers(options: argparse.Namespace, scratch: Path) -> str:
    variants = {"reblock --cpu=x86-64-v3": "copy"} if os.uname().machine == "x86_64" else {}
    variants["reblock --threads=1"] = "copy --threads=1"
    names = ["copy", "reblock", *(report.PEERS if options.peers else report.PEERS[-1:])]
    titles = [workload.name for workload in LAYERS]
    timings, versions = compare(titles, [*names, *variants, "copy --threads=1"], options, scratch)
    text = report.table(timings, {name: name for name in names})
    text += "\n| Geometric mean | Ratio |\n|---|--:|\n"
    text += f"| Share of copy speed | {report.summary(timings, ['copy'], 'reblock')} |\n"
    for name, copy in variants.items():
        text += f"| The same with `{name.split()[1]}` | {report.summary(timings, [copy], name)} |\n"
    if options.peers:
        text += (
            f"| Speed over the fastest peer of each | {report.summary(timings, report.PEERS, 'reblock')} |\n"
        )
        text += f"\nThe peers: {versions}.\n"
    if options.write:
        report.plot_chart(timings, DOCS / "performance.svg")
    return text


def time_layouts(options: argparse.Namespace, scratch: Path) -> str:
    names = ["copy", "reblock", *(report.FRAMEWORKS if options.peers else [])]
    timings = compare([workload.name for workload in LAYOUTS], names, options, scratch)[0]
    text = report.table(timings, {name: name for name in names})
    text += f"\nShare of copy speed: {report.summary(timings, ['copy'], 'reblock')}."
    if options.peers:
        text += (
            f" Speed over the fastest peer of each: {report.summary(timings, report.FRAMEWORKS, 'reblock')}."
        )
    return text + "\n"


def time_transposes(options: argparse.Namespace, scratch: Path) -> str:
    headings = {
        "copy": "copy",
        "reblock": "reblock",
        "reblock --tune=minUnblockedRunBytes=0": "Without cache blocks",
    }
    timings = compare([workload.name for workload in TRANSPOSES], list(headings), options, scratch)[0]
    return (
        report.table(timings, headings)
        + f"\nShare of copy speed: {report.summary(timings, ['copy'], 'reblock')}.\n"
    )


def time_networks(options: argparse.Namespace, scratch: Path) -> str:
    headings = {"reblock": "Folded", "reblock --no-optimize": "Space-to-batch form"}
    headings |= {"TensorFlow": "TensorFlow"} if options.peers else {}
    return report.table(compare(networks(), list(headings), options, scratch)[0], headings)


def time_sweep(options: argparse.Namespace, scratch: Path) -> str:
    seeds = range(options.seed, options.seed + options.case_count)
    return sweep(seeds, options.megabytes, options.flag) + ".\n"


def time_growth(options: argparse.Namespace, scratch: Path) -> str:
    return measure_growth(options.build, scratch)


def time_ablation(options: argparse.Namespace, scratch: Path) -> str:
    seeds = range(options.seed, options.seed + options.case_count)
    workloads = [*LAYERS, *EXTRA_WORKLOADS, *(generate_workload(seed, options.megabytes) for seed in seeds)]
    return measure_ablation(options.build, list(map(Case.from_workload, workloads)))


def main() -> None:
    parts = {
        "layers": time_layers,
        "networks": time_networks,
        "layouts": time_layouts,
        "transposes": time_transposes,
        "sweep": time_sweep,
        "growth": time_growth,
        "ablation": time_ablation,
    }
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; the first two by default"
    )
    parser.add_argument("--peers", action="store_true", help="install the peers and time them too")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    parser.add_argument("--case-count", type=int, default=200, help="of the sweep")
    parser.add_argument("--seed", type=int, default=0, help="of the sweep's first case")
    parser.add_argument(
        "--megabytes", type=float, default=500, help="the most that a case of the sweep moves"
    )
    parser.add_argument("--flag", action="append", default=[], help="of the tools, for the sweep")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--environments", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    selected = options.parts or ["layers", "networks"]
    if set(selected) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    if options.write and not options.peers and {"layers", "layouts", "networks"} & set(selected):
        parser.error("--write needs --peers for layers, layouts and networks")
    with tempfile.TemporaryDirectory() as scratch:
        for name in selected:
            text = parts[name](options, Path(scratch))
            print(f"\n{text}")
            if options.write:
                report.replace_section(DOCS / "performance.md", name, text)


if __name__ == "__main__":
    main()
