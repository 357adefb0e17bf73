"""Writes rewritten graphs back into the TFLite model that they came from."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ._graph import Quantization, RewrittenGraph, RewrittenNode
from ._native import Error
from ._tflite_file import get_operators, save_model
from ._tflite_reader import OPTION_ENUMS, TfliteReader, get_storage_type, to_list, to_snake_case


class NewOperator(NamedTuple):
    options: str
    # The versions that input types and ranks need, where those are above 1.
    type_versions: dict[str, int]
    rank_versions: dict[int, int]


NEW_OPERATORS = {
    "tfl.batch_to_space_nd": NewOperator("BatchToSpaceNDOptions", {"int8": 2, "int16": 4}, {3: 3}),
    "tfl.concatenation": NewOperator("ConcatenationOptions", {"int8": 2, "int16": 3}, {}),
    "tfl.depth_to_space": NewOperator("DepthToSpaceOptions", {"int8": 2}, {}),
    "tfl.expand_dims": NewOperator("ExpandDimsOptions", {}, {}),
    "tfl.mirror_pad": NewOperator("MirrorPadOptions", {"int8": 2, "int16": 3}, {}),
    "tfl.pad": NewOperator("PadOptions", {"int8": 2, "int16": 3}, {5: 4}),
    "tfl.padv2": NewOperator("PadV2Options", {"int8": 2, "int16": 3}, {5: 4}),
    "tfl.reshape": NewOperator("NONE", {}, {}),
    "tfl.slice": NewOperator("SliceOptions", {"int8": 2, "int16": 4}, {5: 5}),
    "tfl.space_to_batch_nd": NewOperator("SpaceToBatchNDOptions", {"int8": 2, "int16": 4}, {3: 3}),
    "tfl.space_to_depth": NewOperator("SpaceToDepthOptions", {"int8": 2}, {}),
    "tfl.squeeze": NewOperator("SqueezeOptions", {}, {}),
    "tfl.strided_slice": NewOperator("StridedSliceOptions", {"int8": 2}, {5: 4}),
    "tfl.transpose": NewOperator("TransposeOptions", {"int8": 2, "int16": 5}, {5: 4, 6: 6}),
}
DILATED_DEPTHWISE_VERSION = 2
# These describe tensors or operators by their indices.
INDEXED_METADATA = (b"OfflineMemoryAllocation", b"model_control_dependencies")


def set_options(options: Any, attributes: dict[str, Any]) -> None:
    for field in vars(options):
        value = attributes.get(name := to_snake_case(field))
        if isinstance(value, bytes):
            # The word may be the body of an attribute of the dialect.
            word = value.decode().removesuffix(">").split()[-1]
            value = {text: code for code, text in OPTION_ENUMS[name].items()}[word]
        if value is not None:
            setattr(options, field, value)


def set_shape(tensor: Any, shape: Sequence[int]) -> None:
    tensor.shape, tensor.hasRank = [1 if size < 0 else size for size in shape], True
    tensor.shapeSignature = list(shape) if -1 in shape else None


class SubgraphWriter:
    def __init__(self, model: Any, graph: RewrittenGraph) -> None:
        self.model, self.graph, self.subgraph = model, graph, graph.original.entry
        self.tensors = self.subgraph.tensors or []
        self.names = {tensor.name for tensor in self.tensors}
        ends = zip(
            graph.arguments + graph.results, graph.original.arguments + graph.original.results, strict=True
        )
        self.indices = {value: graph.original.keys[former] for value, former in ends}
        self.taken = set(self.indices.values())
        for node in sorted(graph.nodes, key=lambda node: not node.is_original):
            for value, index in graph.get_result_keys(node):
                if index not in self.taken and self.indices.setdefault(value, index) == index:
                    self.taken.add(index)
                    if not node.is_original and (shape := graph.get_type(value).shape) is not None:
                        set_shape(self.tensors[index], shape)

    def add_tensor(self, node: RewrittenNode, value: int) -> int:
        element, shape = self.graph.get_type(value)
        if node.origin or node.operands:
            # Movement keeps the type and the quantization.
            like = self.tensors[
                dict(self.graph.get_result_keys(node))[value]
                if node.origin
                else self.indices[node.operands[0]]
            ]
            tensor = schema.TensorT(type=like.type, quantization=like.quantization)
        else:
            storage = element.storage if isinstance(element, Quantization) else element
            tensor = schema.TensorT(
                type=getattr(schema.TensorType, storage.upper()), buffer=len(self.model.buffers)
            )
            self.model.buffers.append(schema.BufferT(np.frombuffer(node.attributes["value"], np.uint8)))
            if isinstance(element, Quantization):
                tensor.quantization = schema.QuantizationParametersT(
                    scale=list(element.scales), zeroPoint=list(element.zero_points)
                )
        tensor.name = node.label.encode()
        while tensor.name in self.names:
            tensor.name += b"_%d" % len(self.tensors)
        self.names.add(tensor.name)
        set_shape(tensor, shape or ())
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def find_code(self, number: int, version: int) -> int:
        codes = self.model.operatorCodes
        for index, code in enumerate(codes):
            if (max(code.builtinCode, code.deprecatedBuiltinCode), code.version) == (number, version):
                return index
        legacy_number = min(number, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
        codes.append(
            schema.OperatorCodeT(deprecatedBuiltinCode=legacy_number, version=version, builtinCode=number)
        )
        return len(codes) - 1

    def create_operator(self, node: RewrittenNode) -> Any:
        options, type_versions, rank_versions = NEW_OPERATORS[node.name]
        storage, rank = (
            get_storage_type(self.tensors[self.indices[node.operands[0]]]),
            len(self.graph.get_type(node.results[0]).shape or ()),
        )
        number = getattr(schema.BuiltinOperator, node.name.removeprefix("tfl.").upper())
        return schema.OperatorT(
            opcodeIndex=self.find_code(
                number, max(type_versions.get(storage, 1), rank_versions.get(rank, 1))
            ),
            builtinOptionsType=getattr(schema.BuiltinOptions, options),
            builtinOptions=None if options == "NONE" else getattr(schema, f"{options}T")(),
        )

    def convert_node(self, node: RewrittenNode) -> Any:
        operator = copy.copy(node.origin.entry) if node.origin else self.create_operator(node)
        operator.inputs, operator.outputs = (
            [self.indices[value] for value in values] for values in (node.operands, node.results)
        )
        if node.attributes and operator.builtinOptions:
            options = operator.builtinOptions = copy.copy(operator.builtinOptions)
            set_options(options, node.attributes)
            if (
                node.name == "tfl.depthwise_conv_2d"
                and max(options.dilationHFactor, options.dilationWFactor) > 1
            ):
                version = max(
                    self.model.operatorCodes[operator.opcodeIndex].version, DILATED_DEPTHWISE_VERSION
                )
                operator.opcodeIndex = self.find_code(schema.BuiltinOperator.DEPTHWISE_CONV_2D, version)
        return operator

    def write(self) -> set[int]:
        """Returns the tensors that are no longer used."""
        self.subgraph.operators = []
        for node in self.graph.nodes:
            for value in node.results:
                if value not in self.indices:
                    self.indices[value] = self.add_tensor(node, value) if self.graph.types[value] else -1
            if node.origin.entry if node.origin else node.operands:
                self.subgraph.operators.append(self.convert_node(node))
        return set(self.graph.original.keys.values()) - self.taken


def remove_tensors(model: Any, subgraph_index: int, unused: set[int]) -> None:
    subgraph = model.subgraphs[subgraph_index]
    kept = [index for index in range(len(subgraph.tensors)) if index not in unused]
    indices = {-1: -1} | {former: index for index, former in enumerate(kept)}
    subgraph.tensors = [subgraph.tensors[index] for index in kept]
    for owner in [subgraph, *subgraph.operators]:
        for field in "inputs", "outputs", "intermediates":
            if (vector := getattr(owner, field, None)) is not None:
                setattr(owner, field, [indices[index] for index in to_list(vector)])
    for signature in model.signatureDefs or []:
        if signature.subgraphIndex == subgraph_index:
            for entry in (signature.inputs or []) + (signature.outputs or []):
                entry.tensorIndex = indices[entry.tensorIndex]
    for details in {tensor.quantization.details for tensor in subgraph.tensors if tensor.quantization}:
        for field in {"scales", "zeroPoints"} & set(vars(details) if details else ()):
            setattr(details, field, indices[getattr(details, field)])


class TfliteEditor(TfliteReader):
    def __init__(self, path: Path) -> None:
        super().__init__(path, reads_weights=False)
        self.path = path

    def freeze_defaults(self) -> list[str]:
        return []

    def copy_companions(self, directory: Path) -> None:
        if self.model.externalBuffers and not directory.samefile(self.path.parent):
            raise Error(
                f"expected an output with the external buffers in '{self.path.parent}', but got '{directory}'"
            )

    def get_used_buffers(self) -> set[int]:
        owners = [
            *(self.model.metadata or []),
            *(tensor for subgraph in self.model.subgraphs for tensor in subgraph.tensors or []),
        ]
        return {owner.buffer for owner in owners} | set(to_list(self.model.metadataBuffer))

    def verify_lossless(self) -> None:
        for entry in self.model.metadata or []:
            if entry.name in INDEXED_METADATA:
                raise Error(f"a rewrite would invalidate the metadata '{entry.name.decode()}'")
        for operator in get_operators(self.model):
            for kind, options in (
                (operator.builtinOptionsType, operator.builtinOptions),
                (operator.builtinOptions2Type, operator.builtinOptions2),
            ):
                if kind and not options:
                    raise Error(
                        f"ai-edge-litert does not know the operator options of type {kind}; upgrade it"
                    )

    def write(self, graphs: Sequence[RewrittenGraph], file: BinaryIO) -> None:
        self.verify_lossless()
        model, buffers = self.model, self.get_used_buffers()
        for index, graph in enumerate(graphs):
            if graph.nodes:
                remove_tensors(model, index, SubgraphWriter(model, graph).write())
        for index in buffers - self.get_used_buffers():
            model.buffers[index] = schema.BufferT()
        # A runtime needs a kernel for each code, used or not.
        codes = sorted({operator.opcodeIndex for operator in get_operators(self.model)})
        for operator in get_operators(self.model):
            operator.opcodeIndex = codes.index(operator.opcodeIndex)
        model.operatorCodes = [model.operatorCodes[index] for index in codes]
        save_model(model, self.path, self.file, file)


open_editor = TfliteEditor
