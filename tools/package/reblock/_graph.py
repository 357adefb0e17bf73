"""A function of generic ops, as the native module builds it. A value is an index into `Graph.types`."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

# Shape inference and rewriting read no constant that has more elements.
MAX_PARAMETER_COUNT = 1024


class Quantization(NamedTuple):
    storage: str
    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    axis: int


class TensorType(NamedTuple):
    # The name of a NumPy type, or `dialect.name` for a type that is only passed on.
    element: str | Quantization
    # -1 is a dynamic size, and None an unknown rank.
    shape: tuple[int, ...] | None


class Constant(NamedTuple):
    type: TensorType
    # The bytes of the elements, in row-major order.
    data: NDArray[Any]


class Node(NamedTuple):
    name: str
    operands: list[int]
    results: list[int]
    # Each is a number, a string, a `Constant` or a list of those.
    attributes: dict[str, Any]
    # The location in error messages.
    label: str = ""
    # The object of the file that it stands for.
    entry: Any = None


@dataclass
class Graph:
    name: str
    is_public: bool
    # None is the type of an absent operand.
    types: list[TensorType | None] = field(default_factory=list)
    arguments: list[int] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    results: list[int] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    # The object of the file that it stands for, and the name or index by which that knows each value.
    entry: Any = None
    keys: dict[int, Any] = field(default_factory=dict)

    def add_value(self, value_type: TensorType | None) -> int:
        self.types.append(value_type)
        return len(self.types) - 1

    def add_source(self, name: str, value_type: TensorType | None, attributes: dict[str, Any]) -> int:
        """Adds an op without operands, and returns its result."""
        self.nodes.append(Node(name, [], [self.add_value(value_type)], attributes))
        return len(self.types) - 1


class RewrittenNode(NamedTuple):
    name: str
    operands: list[int]
    results: list[int]
    # Only those that are new or changed. A string or a tensor is its bytes.
    attributes: dict[str, Any]
    label: str
    # The node that it is, or that it is a changed copy of.
    origin: Node | None
    is_original: bool


class RewrittenGraph(NamedTuple):
    original: Graph
    types: list[TensorType | None]
    arguments: list[int]
    nodes: list[RewrittenNode]
    results: list[int]

    def get_type(self, value: int) -> TensorType:
        value_type = self.types[value]
        assert value_type is not None
        return value_type

    def get_result_keys(self, node: RewrittenNode) -> list[tuple[int, Any]]:
        """Each result of `node` that the file has an entry for, and the key of that entry."""
        pairs = zip(node.results, node.origin.results, strict=True) if node.origin else []
        return [
            (value, self.original.keys[former]) for value, former in pairs if former in self.original.keys
        ]
