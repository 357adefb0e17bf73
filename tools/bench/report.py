"""Turns timings into the tables and the chart of docs/performance.md."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

# Seconds, by workload and contender.
Timings = dict[str, dict[str, float]]

FRAMEWORKS = ["TensorFlow", "XLA", "PyTorch", "Inductor", "ONNX Runtime", "OpenVINO"]
PEERS = [*FRAMEWORKS, "IREE", "upstream MLIR"]


def table(timings: Timings, headings: dict[str, str]) -> str:
    """In microseconds. `headings` names the contenders to show."""
    rows = [["Workload", *headings.values()], ["---", *["--:"] * len(headings)]]
    for title, times in timings.items():
        rows.append([title, *(f"{times[name] * 1e6:,.0f}" if name in times else "-" for name in headings)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def ratios(timings: Timings, others: Sequence[str], name: str) -> list[float]:
    """How many times as fast `name` is as the fastest of `others`."""
    return [min(times[n] for n in others if n in times) / times[name] for times in timings.values()]


def summary(timings: Timings, others: Sequence[str], name: str) -> str:
    each = ratios(timings, others, name)
    return f"{geometric_mean(each):.2f} (worst {min(each):.2f})"


def plot_chart(timings: Timings, path: Path) -> None:
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "reblock", "font.size": 9})
    from matplotlib import pyplot

    ours = ratios(timings, ["copy"], "reblock")
    theirs = [share / lead for share, lead in zip(ours, ratios(timings, PEERS, "reblock"), strict=True)]
    figure, axes = pyplot.subplots(figsize=(7.5, 5), layout="constrained")
    positions = range(len(timings))
    axes.barh([i - 0.2 for i in positions], ours, 0.4, color="#1f6feb", label="reblock")
    axes.barh([i + 0.2 for i in positions], theirs, 0.4, color="#b0b7c0", label="fastest peer")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(positions, list(timings))
    axes.invert_yaxis()
    axes.set_xlabel("share of a plain copy's speed")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="upper left", ncols=2, frameon=False, bbox_to_anchor=(0, 0.05))
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def replace_section(page: Path, name: str, text: str) -> None:
    pattern = rf"(<!-- {name} -->\n).*?(<!-- end -->)"
    page.write_text(re.sub(pattern, lambda match: match[1] + text + match[2], page.read_text(), flags=re.S))
