"""Turns an ONNX model into generic ops of the `onnx` dialect."""

import copy
import graphlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.inliner
from onnx import AttributeProto, GraphProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper

from ._graph import MAX_PARAMETER_COUNT, Constant, Graph, Node, TensorType
from ._native import Error, Module, has_data_type

MIN_OPSET = 11


def verify_model(model: ModelProto) -> None:
    if not model.HasField("graph") or not model.opset_import:
        raise Error("it has no graph or no opset")


def get_opset(model: ModelProto) -> int:
    return next((entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")), MIN_OPSET)


def get_subgraphs(node: NodeProto) -> Iterator[GraphProto]:
    for attribute in node.attribute:
        yield from [attribute.g] if attribute.type == AttributeProto.GRAPH else attribute.graphs


def find_captured_names(graph: GraphProto) -> list[str]:
    """The values of outer graphs that `graph` uses."""
    own = {value.name for value in [*graph.input, *graph.initializer]} | {""}
    own |= {sparse.values.name for sparse in graph.sparse_initializer} | {
        name for node in graph.node for name in node.output
    }
    used = [name for node in graph.node for name in get_used_names(node)] + [
        value.name for value in graph.output
    ]
    return [name for name in dict.fromkeys(used) if name not in own]


def get_used_names(node: NodeProto) -> list[str]:
    """The inputs of `node`, and then what its subgraphs capture."""
    return [*node.input, *(name for graph in get_subgraphs(node) for name in find_captured_names(graph))]


def sort_nodes(graph: GraphProto) -> None:
    """Moves each node after its producers. ONNX Runtime takes any order, and its own tools write some."""
    indices = {name: index for index, node in enumerate(graph.node) for name in node.output if name}
    producers = {}
    for index, node in enumerate(graph.node):
        for subgraph in get_subgraphs(node):
            sort_nodes(subgraph)
        producers[index] = [indices[name] for name in get_used_names(node) if name in indices]
    # The latest index that a node depends on, and its distance from that node.
    keys: dict[int, tuple[int, int]] = {}
    for index in graphlib.TopologicalSorter(producers).static_order():
        keys[index] = max([(index, 0), *((keys[each][0], keys[each][1] + 1) for each in producers[index])])
    # Messages are not hashable, and a node's wrapper keeps its `id` only while it is referenced.
    nodes = list(graph.node)
    node_keys = {id(node): keys[index] for index, node in enumerate(nodes)}
    graph.node.sort(key=lambda node: node_keys[id(node)])


def is_small(tensor: TensorProto) -> bool:
    return bool(np.prod(tensor.dims) <= MAX_PARAMETER_COUNT)


def get_element(data_type: int) -> str:
    if data_type == TensorProto.UNDEFINED or data_type not in TensorProto.DataType.values():
        return "onnx.Unknown"
    name = helper.tensor_dtype_to_np_dtype(data_type).name
    return name if has_data_type(name) else f"onnx.{TensorProto.DataType.Name(data_type).title()}"


def convert_type(proto: onnx.TypeProto) -> TensorType:
    tensor = proto.tensor_type
    shape = tuple(dim.dim_value if dim.HasField("dim_value") else -1 for dim in tensor.shape.dim)
    return TensorType(get_element(tensor.elem_type), shape if tensor.HasField("shape") else None)


def infer_types(model: ModelProto) -> GraphProto:
    """A copy of the graph that has the type of each value, and no weights."""
    graph = model.graph
    inputs = {value.name: value for value in graph.input}
    weights = [
        tensor
        for tensor in graph.initializer
        if not is_small(tensor) or tensor.data_location == TensorProto.EXTERNAL
    ]
    inputs |= {
        tensor.name: helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
        for tensor in weights
    }
    parameters = [
        tensor
        for tensor in graph.initializer
        if is_small(tensor) and tensor.data_location != TensorProto.EXTERNAL
    ]
    skeleton = helper.make_graph(
        graph.node, "", list(inputs.values()), graph.output, parameters, value_info=graph.value_info
    )
    outline = ModelProto(
        ir_version=model.ir_version,
        opset_import=model.opset_import,
        functions=model.functions,
        graph=skeleton,
    )
    return onnx.shape_inference.infer_shapes(outline, data_prop=True).graph


class OnnxReader:
    """Each graph becomes a function. Captured values are its last arguments, and its node's last operands."""

    def __init__(self, model: ModelProto, directory: Path, reads_weights: bool = True) -> None:
        self.model, self.directory, self.reads_weights = model, directory, reads_weights
        self.read_graphs()

    def read_graphs(self) -> None:
        self.graphs: list[Graph] = []
        self.read_graph(self.model.graph, infer_types(self.model), {})

    def build_module(self) -> Module:
        return Module.build(self.graphs, {"onnx.opset": get_opset(self.model)}, "si64")

    def read_tensor(self, tensor: TensorProto) -> Any:
        element = get_element(tensor.data_type)
        if not self.reads_weights and not is_small(tensor):
            return b""
        if "." in element:
            return tensor.SerializeToString()
        # Reading external data would store it in the tensor.
        array = np.ascontiguousarray(
            numpy_helper.to_array(copy.copy(tensor) if is_small(tensor) else tensor, str(self.directory))
        )
        return Constant(TensorType(element, tuple(tensor.dims)), array.reshape(-1).view(np.uint8))

    def read_attribute(self, value: Any, typed: Any, types: dict[str, TensorType]) -> Any:
        """`typed` is the same attribute after shape inference."""
        if isinstance(value, list):
            return [self.read_attribute(*pair, types) for pair in zip(value, typed, strict=True)]
        if isinstance(value, GraphProto):
            return self.read_graph(value, typed, types).name
        if isinstance(value, TensorProto):
            return self.read_tensor(value)
        return value if isinstance(value, (int, float, bytes)) else value.SerializeToString()

    def read_graph(self, proto: GraphProto, typed: GraphProto, outer_types: dict[str, TensorType]) -> Graph:
        graph = Graph(
            f"subgraph_{len(self.graphs)}" if self.graphs else "main", is_public=not self.graphs, entry=proto
        )
        self.graphs.append(graph)
        types = outer_types | {
            value.name: convert_type(value.type) for value in [*typed.value_info, *typed.output, *typed.input]
        }
        values: dict[str, int] = {}

        def define(name: str) -> int:
            if not name:
                return graph.add_value(None)
            values[name] = graph.add_value(types.setdefault(name, convert_type(onnx.TypeProto())))
            graph.keys[values[name]] = name
            return values[name]

        def lookup(name: str) -> int:
            if not name:
                return graph.add_source("onnx.NoValue", None, {})
            if name not in values:
                raise Error(f"it uses the value '{name}' before it defines it")
            return values[name]

        # From IR version 4, an initializer that is also an input is only a default, so it is no constant.
        defaults = {
            value.name for value in proto.input if not self.reads_weights and self.model.ir_version >= 4
        }
        for tensor in proto.initializer:
            if tensor.name not in defaults:
                types[tensor.name] = TensorType(get_element(tensor.data_type), tuple(tensor.dims))
                graph.nodes.append(
                    Node(
                        "onnx.Constant",
                        [],
                        [define(tensor.name)],
                        {"value": self.read_tensor(tensor)},
                        tensor.name,
                    )
                )
        for sparse in proto.sparse_initializer:
            name = sparse.values.name
            graph.nodes.append(
                Node("onnx.Constant", [], [define(name)], {"sparse_value": sparse.SerializeToString()}, name)
            )
        names = [value.name for value in proto.input if value.name not in values]
        graph.arguments = list(map(define, names + ([] if graph.is_public else find_captured_names(proto))))
        for node, typed_node in zip(proto.node, typed.node, strict=True):
            operands = list(map(lookup, get_used_names(node)))
            attributes = {
                attribute.name: self.read_attribute(
                    helper.get_attribute_value(attribute), helper.get_attribute_value(other), types
                )
                for attribute, other in zip(node.attribute, typed_node.attribute, strict=True)
            }
            name = ".".join(
                filter(None, ["onnx", "" if node.domain == "ai.onnx" else node.domain, node.op_type])
            )
            label = node.name or next(iter(node.output), "")
            graph.nodes.append(Node(name, operands, list(map(define, node.output)), attributes, label, node))
        graph.results = [lookup(value.name) for value in proto.output]
        graph.attributes = {"input_names": names, "output_names": [value.name for value in proto.output]}
        return graph


def read_model(path: Path) -> Module:
    model = onnx.load(path, "protobuf", load_external_data=False)
    verify_model(model)
    sort_nodes(model.graph)
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    if get_opset(model) < MIN_OPSET:
        model = onnx.version_converter.convert_version(model, MIN_OPSET)
    return OnnxReader(model, path.parent).build_module()
