"""Writes rewritten graphs back into the ONNX model that they came from."""

import copy
import filecmp
import itertools
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from google.protobuf.message import Message
from onnx import NodeProto, TensorProto, helper, numpy_helper

from ._graph import RewrittenGraph, RewrittenNode
from ._native import Error
from ._onnx_file import OnnxFile
from ._onnx_reader import OnnxReader, get_opset, is_small, sort_nodes, verify_model

# Earlier ones broadcast by other rules.
MIN_OPSET = 7


def find_tensors(message: Message) -> Iterator[TensorProto]:
    if isinstance(message, TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type and field.message_type.name != "ValueInfoProto":
            for child in [value] if isinstance(value, Message) else value:
                yield from find_tensors(child)


def remove_entries(entries: Any, names: set[str]) -> None:
    """Sorting moves no data, and deleting at the end takes constant time."""
    entries.sort(key=lambda entry: entry.name in names)
    del entries[sum(entry.name not in names for entry in entries) :]


class NameSet:
    def __init__(self, names: Iterator[str]) -> None:
        self.names = set(names)
        self.suffixes = itertools.count(1)

    def create_name(self, stem: str) -> str:
        while (name := f"{stem}_{next(self.suffixes)}") in self.names:
            pass
        return name


class GraphWriter:
    def __init__(self, graph: RewrittenGraph, used_names: NameSet, ir_version: int) -> None:
        self.graph, self.used_names, self.ir_version = graph, used_names, ir_version
        self.proto, keys = graph.original.entry, graph.original.keys
        self.names = {
            value: keys[former]
            for value, former in zip(graph.arguments, graph.original.arguments, strict=True)
        }
        # The names whose `value_info` still holds.
        self.unchanged = set(self.names.values())
        # Outputs and captured values are found by name. One value may have to stand for several.
        required = list(zip(graph.results, graph.original.results, strict=True))
        for node in graph.nodes:
            if node.origin and node.origin.entry:
                required += list(zip(node.operands, node.origin.operands, strict=True))[
                    len(node.origin.entry.input) :
                ]
            elif node.origin:
                self.names.update(graph.get_result_keys(node))
        self.aliases: dict[int, list[str]] = {}
        for name, value in {keys[former]: value for value, former in required}.items():
            if self.names.setdefault(value, name) != name:
                self.aliases.setdefault(value, []).append(name)
            self.unchanged.add(name)
        taken = set(self.unchanged)
        for node in sorted(graph.nodes, key=lambda node: not node.is_original):
            for value, name in graph.get_result_keys(node):
                if name not in taken and self.names.setdefault(value, name) == name:
                    taken.add(name)
                    self.unchanged.update([name] if node.is_original or self.has_static_origin(node) else [])
        self.node_names = {
            node.origin.entry.name
            for node in graph.nodes
            if node.is_original and node.origin and node.origin.entry
        }

    def has_static_origin(self, node: RewrittenNode) -> bool:
        """Whether a copy has the very sizes of its origin."""
        result = self.graph.get_type(node.results[0])
        return (
            node.origin is not None
            and result == self.graph.original.types[node.origin.results[0]]
            and -1 not in (result.shape or ())
        )

    def get_names(self, values: list[int], node: RewrittenNode) -> list[str]:
        for value in values:
            if value not in self.names:
                self.names[value] = (
                    self.used_names.create_name(node.label or "value") if self.graph.types[value] else ""
                )
        return [self.names[value] for value in values]

    def create_aliases(self, values: list[int]) -> list[NodeProto]:
        return [
            helper.make_node("Identity", [self.names[value]], [name])
            for value in values
            for name in self.aliases.get(value, [])
        ]

    def convert_node(self, node: RewrittenNode) -> NodeProto | None:
        """An initializer or an absent input needs no node."""
        outputs, attributes = self.get_names(node.results, node), node.attributes
        if node.name == "onnx.NoValue" or (node.origin and not node.origin.entry):
            return None
        if node.name == "onnx.Constant" and not node.origin:
            element, shape = self.graph.get_type(node.results[0])
            tensor = numpy_helper.from_array(
                np.frombuffer(attributes["value"], str(element)).reshape(shape or ()), outputs[0]
            )
            # Before version 4, an initializer must be an input too.
            if self.ir_version >= 4:
                self.proto.initializer.append(tensor)
                return None
            attributes = {"value": tensor}
        inputs = self.get_names(node.operands, node)
        if node.origin:
            proto: NodeProto = copy.copy(node.origin.entry)
            proto.input[:], proto.output[:] = inputs[: len(proto.input)], outputs
        else:
            proto = helper.make_node(
                node.name.removeprefix("onnx."), list(filter(None, inputs)), outputs, node.label
            )
        if not node.is_original and proto.name:
            if proto.name in self.node_names:
                proto.name = self.used_names.create_name(proto.name)
            self.node_names.add(proto.name)
        if attributes:
            remove_entries(proto.attribute, set(attributes))
            proto.attribute.extend(itertools.starmap(helper.make_attribute, attributes.items()))
        return proto

    def write(self) -> None:
        nodes = self.create_aliases(self.graph.arguments)
        for node in self.graph.nodes:
            nodes += filter(None, [self.convert_node(node), *self.create_aliases(node.results)])
        del self.proto.node[:]
        self.proto.node.extend(nodes)
        outdated = set(self.graph.original.keys.values()) - self.unchanged
        for entries in self.proto.initializer, self.proto.input, self.proto.value_info:
            remove_entries(entries, outdated)


class OnnxEditor(OnnxReader):
    def __init__(self, path: Path) -> None:
        self.file = OnnxFile(path)
        verify_model(self.file.model)
        if (opset := get_opset(self.file.model)) < MIN_OPSET:
            raise Error(f"expected opset {MIN_OPSET} or later, but got {opset}")
        sort_nodes(self.file.model.graph)
        super().__init__(self.file.model, path.parent, reads_weights=False)

    def freeze_defaults(self) -> list[str]:
        graph = self.model.graph
        integers = {
            tensor.name
            for tensor in graph.initializer
            if tensor.data_type == TensorProto.INT64 and is_small(tensor)
        }
        names = [value.name for value in graph.input if value.name in integers and self.model.ir_version >= 4]
        remove_entries(graph.input, set(names))
        self.read_graphs()
        return names

    def copy_companions(self, directory: Path) -> None:
        entries = (
            entry
            for tensor in find_tensors(self.model)
            if tensor.data_location == TensorProto.EXTERNAL
            for entry in tensor.external_data
        )
        missing = []
        for location in sorted({Path(entry.value) for entry in entries if entry.key == "location"}):
            source, target = self.directory / location, directory / location
            if location.is_absolute() or ".." in location.parts or not source.is_file():
                raise Error(f"expected the external data '{location}' to be a file within '{self.directory}'")
            if not target.exists():
                missing.append((source, target))
            elif not target.samefile(source) and not filecmp.cmp(source, target, shallow=False):
                raise Error(f"the external data would replace '{target}', which has other contents")
        for source, target in missing:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)

    def write(self, graphs: Sequence[RewrittenGraph], file: BinaryIO) -> None:
        names = NameSet(
            name
            for graph in self.graphs
            for name in [*graph.keys.values(), *(node.label for node in graph.nodes)]
        )
        # A node is copied with its subgraphs, so those come first.
        for graph in reversed(graphs):
            GraphWriter(graph, names, self.model.ir_version).write()
        self.file.save(file)


open_editor = OnnxEditor
