"""Turns a TFLite model into generic ops of the `tfl` dialect."""

import math
import mmap
import re
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

from ._graph import MAX_PARAMETER_COUNT, Constant, Graph, Node, Quantization, TensorType
from ._native import Error, Module, get_item_size, has_data_type


def get_enum_names(enum: type) -> dict[int, str]:
    return {code: name for name, code in vars(enum).items() if isinstance(code, int)}


OPERATOR_NAMES, TYPE_NAMES = get_enum_names(schema.BuiltinOperator), get_enum_names(schema.TensorType)
# The options that the dialect spells as words.
OPTION_ENUMS = {
    "padding": get_enum_names(schema.Padding),
    "fused_activation_function": get_enum_names(schema.ActivationFunctionType),
    "mode": get_enum_names(schema.MirrorPadMode),
    "weights_format": get_enum_names(schema.FullyConnectedOptionsWeightsFormat),
}


def to_snake_case(name: str) -> str:
    return re.sub("([A-Z])", r"_\1", name).lower()


def to_list(vector: Any) -> list[Any]:
    return [] if vector is None else np.asarray(vector).tolist()


def get_storage_type(tensor: Any) -> str:
    name = TYPE_NAMES.get(tensor.type, "unknown").lower()
    return name if has_data_type(name) else f"tfl.{name}"


def get_element(tensor: Any) -> str | Quantization:
    storage, parameters = get_storage_type(tensor), tensor.quantization
    scales = to_list(parameters.scale) if parameters else []
    if not scales or storage not in ("int8", "uint8", "int16", "uint16", "int32"):
        return storage
    zero_points = to_list(parameters.zeroPoint) or [0] * len(scales)
    if len(zero_points) != len(scales) or not all(0 < scale < math.inf for scale in scales):
        return f"tfl.quantized_{storage}"
    return Quantization(storage, tuple(scales), tuple(zero_points), parameters.quantizedDimension)


def get_operator_name(code: Any) -> str:
    number = max(code.builtinCode, code.deprecatedBuiltinCode)
    return "tfl." + OPERATOR_NAMES.get(number, f"builtin_{number}").lower()


def read_options(operator: Any) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for options in filter(None, [operator.builtinOptions, operator.builtinOptions2]):
        for field, value in vars(options).items():
            if value is not None:
                name = to_snake_case(field)
                words = OPTION_ENUMS.get(name, {}) if isinstance(value, int) else {}
                attributes[name] = words.get(value, value) if words else np.asarray(value).tolist()
    if operator.customOptions is not None:
        attributes["custom_option"] = bytes(operator.customOptions)
    return attributes


class TfliteReader:
    """Each subgraph becomes a function. The file is mapped, so its weights are read only on demand."""

    def __init__(self, path: Path, reads_weights: bool = True) -> None:
        self.reads_weights = reads_weights
        with path.open("rb") as file:
            if file.read(8)[4:] != b"TFL3":
                raise Error("it does not have the identifier TFL3")
            self.file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.model = schema.ModelT.InitFromPackedBuf(self.file, 0)
        if not self.model.subgraphs:
            raise Error("it has no subgraph")
        keys = {
            signature.subgraphIndex: signature.signatureKey.decode()
            for signature in self.model.signatureDefs or []
        }
        self.graphs: list[Graph] = []
        for index, subgraph in enumerate(self.model.subgraphs):
            name = keys.get(index, f"subgraph_{index}") if index != 0 or len(keys) > 1 else "main"
            self.graphs.append(
                self.read_subgraph(
                    subgraph, Graph(name, is_public=index == 0 or index in keys, entry=subgraph)
                )
            )

    def build_module(self) -> Module:
        return Module.build(self.graphs, {}, "i32")

    def get_bytes(self, tensor: Any) -> NDArray[np.uint8]:
        buffer = self.model.buffers[tensor.buffer]
        # A file of over 2 GB has its weights after the flatbuffer.
        if buffer.offset > 1:
            return np.frombuffer(self.file, np.uint8, buffer.size, buffer.offset)
        return np.asarray([] if buffer.data is None else buffer.data, np.uint8)

    def read_constant(self, tensor: Any) -> dict[str, Any]:
        """The attributes of its op. A variable, or a sparse or packed tensor, has no dense value."""
        storage, shape, data = get_storage_type(tensor), tuple(to_list(tensor.shape)), self.get_bytes(tensor)
        if (
            tensor.isVariable
            or tensor.sparsity
            or "." in storage
            or (data.size == 0 and math.prod(shape) != 0)
        ):
            return {"value": data.tobytes() if self.reads_weights else b""}
        if data.size != (size := math.prod(shape) * get_item_size(storage)) or min(shape, default=0) < 0:
            raise Error(
                f"expected {size} bytes for tensor {tensor.name!r} of shape {shape}, but got {data.size}"
            )
        return {
            "value": Constant(TensorType(storage, shape), data)
            if self.reads_weights or math.prod(shape) <= MAX_PARAMETER_COUNT
            else b""
        }

    def read_subgraph(self, subgraph: Any, graph: Graph) -> Graph:
        values: dict[int, int] = {}

        def get_label(index: int) -> str:
            return (subgraph.tensors[index].name or b"").decode(errors="replace")

        def define(index: int, may_be_unranked: bool = False) -> int:
            tensor = subgraph.tensors[index]
            shape = tuple(to_list(tensor.shapeSignature) or to_list(tensor.shape))
            is_unranked = may_be_unranked and not shape and not tensor.hasRank
            values[index] = graph.add_value(TensorType(get_element(tensor), None if is_unranked else shape))
            graph.keys[values[index]] = index
            return values[index]

        def lookup(index: int) -> int:
            if index < 0:
                return graph.add_source("tfl.no_value", None, {})
            if index not in values:
                tensor = subgraph.tensors[index]
                name = "tfl.pseudo_const" if isinstance(get_element(tensor), str) else "tfl.pseudo_qconst"
                graph.nodes.append(
                    Node(name, [], [define(index)], self.read_constant(tensor), get_label(index))
                )
            return values[index]

        inputs, outputs = to_list(subgraph.inputs), to_list(subgraph.outputs)
        graph.arguments = list(map(define, inputs))
        for operator in subgraph.operators or []:
            code, attributes = self.model.operatorCodes[operator.opcodeIndex], read_options(operator)
            if code.customCode:
                attributes["custom_code"] = code.customCode
            operands, tensors = list(map(lookup, to_list(operator.inputs))), to_list(operator.outputs)
            results = [define(index, may_be_unranked=True) for index in tensors]
            label = get_label(tensors[0]) if tensors else ""
            graph.nodes.append(Node(get_operator_name(code), operands, results, attributes, label, operator))
        graph.results = list(map(lookup, outputs))
        graph.attributes = {
            "input_names": list(map(get_label, inputs)),
            "output_names": list(map(get_label, outputs)),
        }
        return graph


def read_model(path: Path) -> Module:
    return TfliteReader(path).build_module()
