"""Writes chains of steps as MLIR, and computes their results with the reference."""

from __future__ import annotations

import operator
import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import reference
from library import Array

# The name of a function in `reference`, and its keyword arguments.
Step = tuple[str, dict[str, Any]]

ELEMENTS = {
    "b1": "i1",
    **{f"i{n}": f"i{8 * n}" for n in (1, 2, 4, 8)},
    **{f"u{n}": f"ui{8 * n}" for n in (1, 2, 4, 8)},
    **{f"f{n}": f"f{8 * n}" for n in (2, 4, 8)},
    "c8": "complex<f32>",
    "c16": "complex<f64>",
    "V1": "f8E4M3FN",
    "V2": "bf16",
}

REBLOCK_STEPS = {"pad", "unpad", "extract_patches", "accumulate_patches"}
REBLOCK_STEPS |= {"space_to_batch", "batch_to_space", "space_to_depth", "depth_to_space"}
# These have an `_emit_` method. All other steps are TensorFlow's ops.
UPSTREAM_STEPS = {"concat", "dilate", "flip", "overwrite", "repeat"}

INDEX_OPS: dict[str, Callable[[int, int], int]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "minsi": min,
    "maxsi": max,
    "floordivsi": operator.floordiv,
    "remsi": lambda a, b: a % b if a >= 0 else -(-a % b),
}


def element(array: Array) -> str:
    return ELEMENTS[f"{array.dtype.kind}{array.itemsize}"]


@dataclass
class Value:
    name: str
    array: Array
    unknown: Collection[int] = ()

    @property
    def type(self) -> str:
        sizes = ("?" if i in self.unknown else n for i, n in enumerate(self.array.shape))
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{element(self.array)}>"


@dataclass
class Program:
    """One function. Each chain adds an argument and a result."""

    arguments: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    # The arguments that hold blocks, paddings and fills, which stay on the host.
    parameters: set[int] = field(default_factory=set)
    lines: list[str] = field(default_factory=list)
    # The text of each private function.
    callees: list[str] = field(default_factory=list)
    # With this, some parameters are arguments and some types say more than others.
    random_source: random.Random | None = None
    # With this, those parameters are computed from the sizes of the op's source instead.
    reads_sizes: bool = False

    def add_chain(self, x: Array, steps: Sequence[Step], unknown: Collection[int] = ()) -> None:
        self.results.append(self.apply_steps(self.add_argument(x, unknown), steps))

    def text(self) -> str:
        arguments = ", ".join(f"{value.name}: {value.type}" for value in self.arguments)
        types = ", ".join(value.type for value in self.results)
        ending = f"return {', '.join(value.name for value in self.results)} : {types}"
        body = "".join(f"  {line}\n" for line in [*self.lines, ending])
        return "".join(self.callees) + f"func.func @main({arguments}) -> ({types}) {{\n{body}}}\n"

    def add_argument(self, array: Array, unknown: Collection[int] = ()) -> Value:
        self.arguments.append(Value(f"%arg{len(self.arguments)}", array, unknown))
        return self.arguments[-1]

    def emit(self, text: str) -> str:
        self.lines.append(f"%{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def emit_scalar(self, array: Array) -> str:
        self.parameters.add(len(self.arguments))
        argument = self.add_argument(array)
        return self.emit(f"tensor.extract {argument.name}[] : {argument.type}")

    def emit_index(self, number: int) -> str:
        return self.emit(f"arith.constant {number} : index")

    def _emit_arithmetic(self, x: Value, random_source: random.Random, depth: int) -> tuple[str, int]:
        """Random arithmetic on the sizes of `x`, and its value."""
        if depth == 0:
            if x.array.ndim == 0 or random_source.random() < 0.3:
                number = random_source.randint(-2, 8)
                return self.emit_index(number), number
            dim = random_source.randrange(x.array.ndim)
            return self.emit(f"tensor.dim {x.name}, {self.emit_index(dim)} : {x.type}"), x.array.shape[dim]
        op = random_source.choice(list(INDEX_OPS))
        (lhs, a), (rhs, b) = (
            self._emit_arithmetic(x, random_source, depth - 1),
            self._emit_arithmetic(x, random_source, random_source.randrange(depth)),
        )
        if op in ("floordivsi", "remsi"):
            rhs, b = self.emit(f"arith.maxsi {rhs}, {self.emit_index(2)} : index"), max(b, 2)
        return self.emit(f"arith.{op} {lhs}, {rhs} : index"), INDEX_OPS[op](a, b)

    def _format_mixed_list(self, numbers: Sequence[int], x: Value) -> str:
        def entry(number: int) -> str:
            if not self.random_source or self.random_source.random() < 0.7:
                return str(number)
            if self.reads_sizes:
                name, value = self._emit_arithmetic(x, self.random_source, self.random_source.randint(0, 3))
                return self.emit(f"arith.addi {name}, {self.emit_index(number - value)} : index")
            return self.emit(f"arith.index_cast {self.emit_scalar(np.array(number))} : i64 to index")

        return f"[{', '.join(map(entry, numbers))}]"

    def _constant(self, numbers: Any) -> Value:
        value = Value("", np.array(numbers, np.int32))
        data = value.array.tolist() if value.array.size else ""
        value.name = self.emit(f'"tf.Const"() {{value = dense<{data}> : {value.type}}} : () -> {value.type}')
        return value

    def apply_steps(self, x: Value, steps: Sequence[Step]) -> Value:
        for name, parameters in steps:
            y = Value("", reference.apply(x.array, [(name, parameters)]))
            if x.unknown or self.random_source:
                y.unknown = [
                    i
                    for i in range(y.array.ndim)
                    if not self.random_source or self.random_source.random() < 0.8
                ]
            if name in UPSTREAM_STEPS:
                y = getattr(self, f"_emit_{name}")(x, y, **parameters)
            elif name in REBLOCK_STEPS:
                y.name = self.emit(
                    f"reblock.{name} {x.name}{self._format_parameters(parameters, x)} : {x.type} -> {y.type}"
                )
            else:
                y.name = self._tensorflow(name, parameters, x, y)
            x = y
        return x

    def _emit_sizes(self, x: Value) -> list[str]:
        """A literal for each static size."""
        return [
            self.emit(f"tensor.dim {x.name}, {self.emit_index(dim)} : {x.type}")
            if dim in x.unknown
            else str(size)
            for dim, size in enumerate(x.array.shape)
        ]

    def _emit_scaled_empty(self, x: Value, array: Array, axis: int, count: int) -> Value:
        """A tensor with the sizes of `x`, times `count` along `axis`."""
        sizes, y = self._emit_sizes(x), Value("", array, x.unknown)
        if axis in x.unknown:
            sizes[axis] = self.emit(f"arith.muli {sizes[axis]}, {self.emit_index(count)} : index")
        y.name = self.emit(f"tensor.empty({', '.join(s for s in sizes if s[0] == '%')}) : {y.type}")
        return y

    def _emit_gather(self, x: Value, init: Value, axis: int, index: str) -> Value:
        """`index` computes the source's index along `axis` from `%i`, the result's."""
        rank, scalar = x.array.ndim, element(x.array)
        loops, iterators = ", ".join(f"d{i}" for i in range(rank)), ", ".join(['"parallel"'] * rank)
        names = ["%i" if i == axis else f"%i{i}" for i in range(rank)]
        body = "".join(f"{name} = linalg.index {i} : index " for i, name in enumerate(names))
        names[axis] = "%index"
        name = self.emit(
            f"linalg.generic {{indexing_maps = [affine_map<({loops}) -> ({loops})>], "
            f"iterator_types = [{iterators}]}} outs({init.name} : {init.type}) "
            f"{{ ^bb0(%unused: {scalar}): {body}"
            f"%index = {index} : index %y = tensor.extract {x.name}[{', '.join(names)}] : {x.type} "
            f"linalg.yield %y : {scalar} }} -> {init.type}"
        )
        return Value(name, init.array, init.unknown)

    def _emit_insertion(self, part: Value, whole: Value, array: Array, strides: list[int]) -> Value:
        name = self.emit(
            f"tensor.insert_slice {part.name} into {whole.name}{[0] * array.ndim} "
            f"[{', '.join(self._emit_sizes(part))}] {strides} : {part.type} into {whole.type}"
        )
        return Value(name, array, whole.unknown)

    def _emit_concat(self, x: Value, y: Value, axis: int, branches: Sequence[Sequence[Step]]) -> Value:
        parts = [self.apply_steps(x, steps) for steps in branches]
        if axis < 0:
            y.name = self._call("ConcatV2", [*parts, self._constant(axis)], y)
        else:
            names, types = ", ".join(v.name for v in parts), ", ".join(v.type for v in parts)
            y.name = self.emit(f"tensor.concat dim({axis}) {names} : ({types}) -> {y.type}")
        return y

    def _emit_flip(self, x: Value, y: Value, axis: int) -> Value:
        size = self.emit(f"tensor.dim {x.name}, {self.emit_index(axis)} : {x.type}")
        last = self.emit(f"arith.subi {size}, {self.emit_index(1)} : index")
        return self._emit_gather(
            x, self._emit_scaled_empty(x, y.array, axis, 1), axis, f"arith.subi {last}, %i"
        )

    def _emit_repeat(self, x: Value, y: Value, axis: int, count: int) -> Value:
        init = self._emit_scaled_empty(x, y.array, axis, count)
        return self._emit_gather(x, init, axis, f"arith.divui %i, {self.emit_index(count)}")

    def _emit_dilate(self, x: Value, y: Value, axis: int, count: int) -> Value:
        if x.array.size == 0:
            return self._emit_repeat(x, y, axis, count)
        zero, zeros = (
            self.emit_scalar(np.zeros((), x.array.dtype)),
            self._emit_scaled_empty(x, y.array, axis, count),
        )
        zeros.name = self.emit(
            f"linalg.fill ins({zero} : {element(x.array)}) outs({zeros.name} : {zeros.type}) -> {zeros.type}"
        )
        return self._emit_insertion(
            x, zeros, y.array, [count if i == axis else 1 for i in range(x.array.ndim)]
        )

    def _emit_overwrite(self, x: Value, y: Value, steps: Sequence[Step]) -> Value:
        part = self.apply_steps(x, steps)
        return self._emit_insertion(part, x, y.array, [1] * x.array.ndim) if part.array.size else x

    def _format_parameters(self, parameters: dict[str, Any], x: Value) -> str:
        text = ""
        for key in (
            "sizes",
            "block",
            "window",
            "strides",
            "dilations",
            "padding",
            "low",
            "high",
            "layout",
            "order",
            "mode",
            "value",
        ):
            value = parameters.get(key)
            if value is None:
                continue
            if key in ("sizes", "block", "low", "high"):
                text += f" {key} {self._format_mixed_list(value, x)}"
            elif key == "padding" and isinstance(value, str):
                text += f" {value}"
            elif key == "padding":
                text += self._format_parameters({"low": value[0], "high": value[1]}, x)
            elif key == "value":
                text += f" value {self.emit_scalar(value)} : {element(value)}"
            else:
                text += f" {key} {value}"
        return text

    def _call(self, op: str, operands: Sequence[Value], y: Value, **attributes: Any) -> str:
        names = ", ".join(value.name for value in operands)
        types = ", ".join(value.type for value in operands)
        entries = ", ".join(f"{key} = {value!r}".replace("'", '"') for key, value in attributes.items())
        return self.emit(f'"tf.{op}"({names}) {{{entries}}} : ({types}) -> {y.type}')

    def _tensorflow(self, name: str, parameters: dict[str, Any], x: Value, y: Value) -> str:
        match name:
            case "conv":
                return self._conv(x, y, **parameters)
            case "max_pool" | "avg_pool":
                ksize, strides = ([1, *parameters[key], 1] for key in ("window", "strides"))
                op, padding = name.title().replace("_", ""), parameters["padding"].upper()
                return self._call(op, [x], y, ksize=ksize, strides=strides, padding=padding)
            case "residual":
                return self._call("AddV2", [x, self.apply_steps(x, parameters["steps"])], y)
            case "add" | "multiply":
                other = parameters["other"]
                unknown = (
                    range(other.ndim) if self.random_source and self.random_source.random() < 0.3 else ()
                )
                return self._call(
                    "AddV2" if name == "add" else "Mul", [x, self.add_argument(other, unknown)], y
                )
            case "relu" | "cast":
                return self._call(name.title(), [x], y)
            case _:
                operands = [x, *map(self._constant, parameters.values())]
                return self._call(name.title().replace("_", ""), operands, y)

    def _conv(
        self,
        x: Value,
        y: Value,
        weights: Array,
        strides: list[int],
        dilations: list[int],
        padding: str,
        depthwise: bool = False,
    ) -> str:
        if weights.ndim == 3:
            # As Keras does, a 1-D convolution is a 2-D one of height 1.
            wide, result = (Value("", v.array[:, None], [i + (i > 0) for i in v.unknown]) for v in (x, y))
            wide.name = self._call("ExpandDims", [x, self._constant(-3)], wide)
            result.name = self._conv(
                wide, result, weights[None], [1, *strides], [1, *dilations], padding, depthwise
            )
            return self._call("Squeeze", [result], y, squeeze_dims=[-3])
        op = "DepthwiseConv2dNative" if depthwise else f"Conv{weights.ndim - 2}D"
        operands = [x, self.add_argument(weights)]
        return self._call(
            op, operands, y, strides=[1, *strides, 1], dilations=[1, *dilations, 1], padding=padding.upper()
        )
