"""Runs `--reblock-rewrite` on the graphs of a model file, and reports what it did."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

from ._graph import Graph, Node, Quantization, RewrittenGraph, RewrittenNode, TensorType
from ._native import Error, Module

MAX_RANK = 64
# See `include/reblock/Rewrite/Passes.h`.
_FILE_INDEX, _IS_COPY = "reblock.file_index", "reblock.is_copy"


class Editor(Protocol):
    """An open model file. Its graphs lack the values of weights."""

    graphs: list[Graph]

    def build_module(self) -> Module: ...

    def freeze_defaults(self) -> list[str]:
        """Makes constants of the integer inputs that have default values, and returns their names."""

    def copy_companions(self, directory: Path) -> None:
        """Copies the other files that the model needs beside it."""

    def write(self, graphs: Sequence[RewrittenGraph], file: BinaryIO) -> None: ...


class Outcome(NamedTuple):
    graphs: list[RewrittenGraph]
    has_changed: bool
    # Why a batch-to-space did not fold, by its label.
    fold_reasons: dict[str, str]
    frozen_inputs: Sequence[str] = ()


def _convert_type(fields: Any) -> TensorType | None:
    if fields is None:
        return None
    element, shape = fields
    return TensorType(element if isinstance(element, str) else Quantization(*element), shape)


def _convert_node(
    original: Graph,
    name: str,
    operands: list[int],
    results: list[int],
    attributes: dict[str, Any],
    label: str,
) -> RewrittenNode:
    index, is_copy = attributes.pop(_FILE_INDEX, None), attributes.pop(_IS_COPY, False)
    if index is None:
        return RewrittenNode(name, operands, results, attributes, label, None, is_original=False)
    origin = original.nodes[index]
    changes = {
        key: value for key, value in attributes.items() if is_copy and value != origin.attributes.get(key)
    }
    return RewrittenNode(name, operands, results, changes, label, origin, is_original=not is_copy)


def _run_pass(editor: Editor, max_rank: int, without: Sequence[str]) -> Outcome:
    for graph in editor.graphs:
        for index, node in enumerate(graph.nodes):
            node.attributes[_FILE_INDEX] = index
    module = editor.build_module()
    remarks = module.rewrite(max_rank, without)
    graphs = [
        RewrittenGraph(
            original,
            list(map(_convert_type, types)),
            arguments,
            [_convert_node(original, *node) for node in nodes],
            results,
        )
        for original, (types, arguments, nodes, results) in zip(
            editor.graphs, module.read_graphs(), strict=True
        )
    ]
    reasons = {
        label: reason
        for kind, rewrite, label, reason in remarks
        if (kind, rewrite) == ("Missed", "FoldDilation")
    }
    return Outcome(graphs, any(kind == "Passed" for kind, *_ in remarks), reasons)


def rewrite_model(editor: Editor, max_rank: int, without: Sequence[str]) -> Outcome:
    try:
        return _run_pass(editor, max_rank, without)
    except Error:
        # Some exporters list each shape as an input. Only a limit is worth that change of the interface.
        if not (names := editor.freeze_defaults()):
            raise
        return _run_pass(editor, max_rank, without)._replace(frozen_inputs=names)


def _count_ops(nodes: Iterable[Node | RewrittenNode]) -> Counter[str]:
    """Constants do not count."""
    return Counter(node.name.partition(".")[2] for node in nodes if node.operands)


def _explain_space_to_batch(graph: RewrittenGraph, fold_reasons: dict[str, str]) -> Iterator[str]:
    """Each has the reason of the nearest batch-to-space after it."""
    reasons: dict[int, str] = {}
    for node in reversed(graph.nodes):
        reason = next((reasons[value] for value in node.results if value in reasons), None)
        if node.name == "tfl.space_to_batch_nd":
            yield f"space-to-batch '{node.label}' stays: {reason or 'no batch-to-space follows it'}"
            continue
        if node.name == "tfl.batch_to_space_nd":
            reason = fold_reasons.get(node.label, f"the sizes of '{node.label}' are not known")
        reasons.update(dict.fromkeys(node.operands, reason) if reason else {})


def format_report(outcome: Outcome) -> str:
    before = _count_ops(node for graph in outcome.graphs for node in graph.original.nodes)
    after = _count_ops(node for graph in outcome.graphs for node in graph.nodes)
    rows = [
        ("op", "before", "after"),
        *((name, before[name], after[name]) for name in sorted(before | after)),
        ("total", before.total(), after.total()),
    ]
    width = max(len(row[0]) for row in rows)
    lines = [f"{name:{width}} {old:>7} {new:>7}" for name, old, new in rows]
    for graph in outcome.graphs:
        lines += reversed(list(_explain_space_to_batch(graph, outcome.fold_reasons)))
    lines += [
        f"input '{name}' is now a constant, since the limits need its value" for name in outcome.frozen_inputs
    ]
    return "\n".join(lines)
