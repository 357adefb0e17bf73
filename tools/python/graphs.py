"""Generates programs that are graphs: shared values, several results, upstream ops and control flow."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import reference
from library import Array
from program import Program, Value, element
from program_generator import MAX_ELEMENTS, ProgramGenerator

# Maps the state of a loop, and the iteration, to the next state.
Update = Callable[[list[Array], int], list[Array]]

ARITHMETIC_TYPES = ["i1", "i2", "i4", "i8", "f4", "f8"]
MOVED_TYPES = ["b1", "u1", "f2", "V1", "V2"]


def join(items: Sequence[Any]) -> str:
    return ", ".join(map(str, items))


def join_types(values: Sequence[Value]) -> str:
    return join([value.type for value in values])


def format_map(rank: int, indices: Sequence[str] | None = None) -> str:
    loops = [f"d{i}" for i in range(rank)]
    return f"affine_map<({join(loops)}) -> ({join(loops if indices is None else indices)})>"


class GraphGenerator:
    """Each `add_` method emits ops on a value, and returns their result, or None if they do not apply."""

    def __init__(self, program: Program, seed: str, is_degenerate: bool) -> None:
        self.program, self.generator = program, ProgramGenerator(seed, computes=True)
        self.random = self.generator.random
        dtype = self.random.choice(ARITHMETIC_TYPES * 2 + MOVED_TYPES)
        self.generator.computes = dtype in ARITHMETIC_TYPES
        shape = [self.random.choice([1, 2, 3, 4, 6, 17, 40]) for _ in range(self.random.randint(1, 3))]
        is_dynamic = is_degenerate or self.random.random() < 0.5
        unknown = [i for i in range(len(shape)) if is_dynamic and self.random.random() < 0.7]
        if is_degenerate:
            dim = self.random.randrange(len(shape))
            shape[dim], unknown = self.random.choice([0, 0, 1]), [*unknown, dim]
        program.random_source = None
        self.source = program.add_argument(self.generator.values(shape, dtype), unknown)

    def emit_value(self, text: str, array: Array, unknown: Sequence[int]) -> Value:
        """`RESULT` in `text` stands for the type of the result."""
        y = Value("", array, unknown)
        y.name = self.program.emit(text.replace("RESULT", y.type))
        return y

    def emit_like(self, text: str, array: Array, x: Value) -> Value:
        return self.emit_value(text, array, range(array.ndim) if x.unknown else ())

    def emit_cast(self, x: Value, unknown: Sequence[int]) -> Value:
        return self.emit_value(f"tensor.cast {x.name} : {x.type} to RESULT", x.array, unknown)

    def emit_size(self, x: Value, dim: int) -> str:
        return self.program.emit(f"tensor.dim {x.name}, {self.program.emit_index(dim)} : {x.type}")

    def emit_index(self, number: int) -> str:
        """A constant, or a parameter of the program."""
        if self.random.random() < 0.5:
            return self.program.emit_index(number)
        return self.program.emit(
            f"arith.index_cast {self.program.emit_scalar(np.array(number))} : i64 to index"
        )

    def emit_empty(self, array: Array, dynamic_sizes: dict[int, str]) -> Value:
        sizes = [dynamic_sizes[dim] for dim in sorted(dynamic_sizes)]
        return self.emit_value(f"tensor.empty({join(sizes)}) : RESULT", array, list(dynamic_sizes))

    def emit_empty_like(self, x: Value, array: Array) -> Value:
        return self.emit_empty(array, {dim: self.emit_size(x, dim) for dim in x.unknown})

    def emit_generic(self, inputs: Sequence[Value], init: Value, maps: Sequence[str], body: str) -> Value:
        """`body` defines `%y` from `%x0` and so on, or is empty for a copy. The array is that of `init`."""
        rank = maps[0].split("->")[0].count("d")
        scalars = join([f"%x{i}: {element(x.array)}" for i, x in enumerate([*inputs, init])])
        iterators = join(['"parallel"'] * rank)
        operands = f"ins({join([x.name for x in inputs])} : {join_types(inputs)})" if inputs else ""
        return self.emit_value(
            f"linalg.generic {{indexing_maps = [{join(maps)}], iterator_types = [{iterators}]}} {operands} "
            f"outs({init.name} : RESULT) {{ ^bb0({scalars}): {body} "
            f"linalg.yield {'%y' if body else '%x0'} : {element(init.array)} }} -> RESULT",
            init.array,
            list(init.unknown),
        )

    # Ops of reblock and TensorFlow

    def add_chain(self, x: Value) -> Value:
        steps = self.generator.chain(x.array, self.random.randint(1, 3))
        return self.program.apply_steps(x, steps)

    def add_padding(self, x: Value) -> Value:
        low, high = ([self.random.randint(0, 2) for _ in x.array.shape] for _ in range(2))
        parameters = {"low": low, "high": high, "value": self.generator.values((), x.array.dtype)}
        return self.program.apply_steps(x, [("pad", parameters)])

    # Upstream's movement ops

    def add_flattening(self, x: Value) -> Value | None:
        """Merges the dimensions in another order, so that a later op must split them again."""
        if x.array.ndim < 2:
            return None
        order = self.random.sample(range(x.array.ndim), x.array.ndim)
        sizes = {i: self.emit_size(x, dim) for i, dim in enumerate(order) if dim in x.unknown}
        y = self.emit_empty(x.array.transpose(order), sizes)
        y.name = self.program.emit(
            f"linalg.transpose ins({x.name} : {x.type}) outs({y.name} : {y.type}) permutation = {order}"
        )
        groups = [list(range(x.array.ndim))]
        return self.emit_like(
            f"tensor.collapse_shape {y.name} {groups} : {y.type} into RESULT", y.array.ravel(), x
        )

    def add_tensor_pad(self, x: Value) -> Value:
        low, high = ([self.generator.amount(3) for _ in x.array.shape] for _ in range(2))
        value = self.generator.values((), x.array.dtype)
        fill, indices = self.program.emit_scalar(value), join([f"%i{i}: index" for i in range(len(low))])
        return self.emit_value(
            f"tensor.pad {x.name} low {low} high {high} {{ ^bb0({indices}): "
            f"tensor.yield {fill} : {element(value)} }} : {x.type} to RESULT",
            reference.pad(x.array, low, high, value=value),
            list(x.unknown),
        )

    def choose_slice(self, x: Value) -> tuple[tuple[slice, ...], list[int], list[int]]:
        slices = [
            slice(self.random.randrange(max(n, 1)), n, self.random.choice([1, 1, 2])) for n in x.array.shape
        ]
        return tuple(slices), list(x.array[tuple(slices)].shape), [each.step for each in slices]

    def add_slice(self, x: Value) -> Value:
        slices, sizes, strides = self.choose_slice(x)
        offsets, counts = (
            join(list(map(self.emit_index, each))) for each in ([s.start for s in slices], sizes)
        )
        return self.emit_value(
            f"tensor.extract_slice {x.name}[{offsets}] [{counts}] {strides} : {x.type} to RESULT",
            x.array[slices],
            range(x.array.ndim),
        )

    def add_insertion(self, x: Value) -> Value:
        slices, sizes, strides = self.choose_slice(x)
        part, array = self.program.add_argument(self.generator.values(sizes, x.array.dtype)), x.array.copy()
        array[slices] = part.array
        offsets = join([self.emit_index(each.start) for each in slices])
        return self.emit_value(
            f"tensor.insert_slice {part.name} into {x.name}[{offsets}] {sizes} {strides} "
            f": {part.type} into RESULT",
            array,
            list(x.unknown),
        )

    def add_concat(self, x: Value) -> Value:
        dim, parts = self.random.randrange(x.array.ndim), [x, self.add_reversal(x)]
        for _ in range(self.random.choice([0, 0, 1, 2, 17])):
            shape = [
                self.random.choice([0, 1, 3, 20]) if i == dim else n for i, n in enumerate(x.array.shape)
            ]
            parts.append(self.program.add_argument(self.generator.values(shape, x.array.dtype), x.unknown))
        self.random.shuffle(parts)
        names = join([part.name for part in parts])
        return self.emit_value(
            f"tensor.concat dim({dim}) {names} : ({join_types(parts)}) -> RESULT",
            np.concatenate([part.array for part in parts], dim),
            list(x.unknown),
        )

    def add_broadcast(self, x: Value) -> Value:
        dim = self.random.randint(0, x.array.ndim)
        sizes = {i + (i >= dim): self.emit_size(x, i) for i in x.unknown}
        y = self.emit_empty(np.repeat(np.expand_dims(x.array, dim), 3, dim), sizes)
        y.name = self.program.emit(
            f"linalg.broadcast ins({x.name} : {x.type}) outs({y.name} : {y.type}) dimensions = [{dim}]"
        )
        return y

    def add_packing(self, x: Value) -> Value | None:
        """A pack, and half of the time an unpack of that. The tile may be a run-time value."""
        if x.array.size == 0:
            return None
        dim, tile = self.random.randrange(x.array.ndim), self.random.choice([2, 3, 8])
        value, rank = self.generator.values((), x.array.dtype), x.array.ndim
        order = self.random.sample(range(rank), rank)
        high = [-n % tile * (i == dim) for i, n in enumerate(x.array.shape)]
        padded = reference.pad(x.array, [0] * rank, high, value=value)
        split = padded.reshape((*padded.shape[:dim], -1, tile, *padded.shape[dim + 1 :]))
        packed = np.moveaxis(split, dim + 1, -1).transpose([*order, rank])
        sizes = {i: self.emit_index(n) for i, n in enumerate(packed.shape) if x.unknown}
        fill, y = self.program.emit_scalar(value), self.emit_empty(packed, sizes)
        tiling = f"outer_dims_perm = {order} inner_dims_pos = [{dim}] inner_tiles = [{sizes.get(rank, tile)}]"
        y.name = self.program.emit(
            f"linalg.pack {x.name} padding_value({fill} : {element(value)}) {tiling} "
            f"into {y.name} : {x.type} -> {y.type}"
        )
        if self.random.random() < 0.5:
            return y
        init = self.emit_empty_like(x, x.array)
        return self.emit_value(
            f"linalg.unpack {y.name} {tiling} into {init.name} : {y.type} -> RESULT", x.array, list(x.unknown)
        )

    def format_read(self, x: Value, dim: int) -> str:
        """Reads `%y` from `x`, at `%index` in dimension `dim` and at the loops' indices in the others."""
        rank = x.array.ndim
        indices = join(["%index" if i == dim else f"%i{i}" for i in range(rank)])
        return f"%y = tensor.extract {x.name}[{indices}] : {x.type}"

    def add_reversal(self, x: Value) -> Value:
        return self.emit_reversal(x, self.random.randrange(x.array.ndim))

    def emit_reversal(self, x: Value, dim: int) -> Value:
        rank = x.array.ndim
        last = self.program.emit(f"arith.subi {self.emit_size(x, dim)}, {self.program.emit_index(1)} : index")
        body = "".join(f"%i{i} = linalg.index {i} : index " for i in range(rank))
        body += f"%index = arith.subi {last}, %i{dim} : index {self.format_read(x, dim)}"
        return self.emit_generic([], self.emit_empty_like(x, np.flip(x.array, dim)), [format_map(rank)], body)

    def add_gather(self, x: Value) -> Value | None:
        dim, rank = self.random.randrange(x.array.ndim), x.array.ndim
        if x.array.shape[dim] == 0:
            return None
        table = self.program.add_argument(
            self.generator.numbers.integers(0, x.array.shape[dim], 5).astype("i4")
        )
        sizes = {i: self.emit_size(x, i) for i in x.unknown if i != dim}
        body = "".join(f"%i{i} = linalg.index {i} : index " for i in range(rank))
        body += f"%index = arith.index_cast %x0 : i32 to index {self.format_read(x, dim)}"
        maps = [format_map(rank, [f"d{dim}"]), format_map(rank)]
        return self.emit_generic([table], self.emit_empty(x.array.take(table.array, dim), sizes), maps, body)

    def add_partial_write(self, x: Value) -> Value | None:
        """A `linalg.generic` that writes every second element of the last dimension."""
        if x.array.size == 0:
            return None
        array, rank = x.array.copy(), x.array.ndim
        part = self.program.add_argument(self.generator.values(array[..., ::2].shape, array.dtype))
        array[..., ::2] = part.array
        maps = [format_map(rank), format_map(rank, [f"d{i}" + " * 2" * (i == rank - 1) for i in range(rank)])]
        return self.emit_generic([part], Value(x.name, array, x.unknown), maps, "")

    # Narrow types

    def add_narrow_convolution(self, x: Value) -> Value | None:
        """Sums of products with weights of 1 or 4 bits, which upstream sign-extends."""
        if x.array.dtype != "i4" or x.array.ndim != 3 or x.array.size == 0:
            return None
        bits, channels = self.random.choice([1, 4]), self.random.choice([3, 16])
        taps = self.random.randint(1, min(x.array.shape[1], 3))
        x = self.emit_cast(x, ())
        weights = self.program.add_argument(self.generator.values([taps, x.array.shape[2], channels], "i1"))
        narrow_type = weights.type.replace("i8", f"i{bits}")
        narrow = self.program.emit(f"arith.trunci {weights.name} : {weights.type} to {narrow_type}")
        values = (weights.array.astype("i4") + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)
        sums = reference.conv(x.array, values, strides=[1], dilations=[1], padding="valid")
        zeros = self.emit_value("arith.constant dense<0> : RESULT", sums, ())
        return self.emit_value(
            f"linalg.conv_1d_nwc_wcf ins({x.name}, {narrow} : {x.type}, {narrow_type}) "
            f"outs({zeros.name} : RESULT) -> RESULT",
            sums,
            (),
        )

    def add_masking(self, x: Value) -> Value | None:
        """A select by bools whose bytes are 0 to 3."""
        if not self.generator.computes:
            return None
        raw = np.array(self.generator.numbers.integers(0, 4, x.array.shape), "u1")
        mask, other = self.program.add_argument(raw.view(bool), x.unknown), self.add_reversal(x)
        return self.emit_value(
            f"arith.select {mask.name}, {x.name}, {other.name} : {mask.type}, RESULT",
            np.where(raw != 0, x.array, other.array),
            list(x.unknown),
        )

    # Control flow and calls

    def emit_branch(self, x: Value) -> Value:
        """A block that ends in a yield of dynamic sizes, and the rank and type of `x`."""
        y = x
        for _ in range(self.random.randint(0, 2)):
            add = self.random.choice(
                [self.add_padding, self.add_insertion, self.add_reversal, self.add_slice]
            )
            y = add(y)
        y = self.emit_cast(y, range(x.array.ndim))
        self.program.lines.append(f"scf.yield {y.name} : {y.type}")
        return y

    def add_branch(self, x: Value) -> Value:
        choice, is_switch = self.random.randrange(2), self.random.random() < 0.5
        selector, result_type = self.emit_index(choice), Value("", x.array, range(x.array.ndim)).type
        if is_switch:
            name = self.program.emit(f"scf.index_switch {selector} -> {result_type} case 0 {{")
        else:
            condition = self.program.emit(f"arith.cmpi eq, {selector}, {self.program.emit_index(0)} : index")
            name = self.program.emit(f"scf.if {condition} -> {result_type} {{")
        first = self.emit_branch(x)
        self.program.lines.append("} default {" if is_switch else "} else {")
        second = self.emit_branch(x)
        self.program.lines.append("}")
        return Value(name, [first, second][choice].array, first.unknown)

    def add_selection(self, x: Value) -> Value | None:
        if x.array.dtype.kind == "u":
            return None
        is_first = self.random.random() < 0.5
        condition = self.program.emit_scalar(np.array(is_first))
        first, second = (self.emit_cast(y, range(x.array.ndim)) for y in (x, self.add_padding(x)))
        return self.emit_value(
            f"arith.select {condition}, {first.name}, {second.name} : RESULT",
            (first if is_first else second).array,
            list(first.unknown),
        )

    def emit_update(self, state: list[Value], outside: Value, iteration: str) -> Update:
        """Replaces one entry of `state`, by a value that may alias another or be read-only."""
        target, other = (self.random.randrange(len(state)) for _ in range(2))
        x, array = state[other], state[other].array
        kinds = ["alias", "swap", "outside", "reversal"]
        kinds += ["insert"] * 3 * (array.size != 0) + ["constant", "add"] * self.generator.computes
        function: Callable[[list[Array], int], Array]
        match self.random.choice(kinds):
            case "swap":
                state.reverse()
                return lambda arrays, _: arrays[::-1]
            case "alias":
                y, function = x, lambda arrays, _: arrays[other]
            case "outside":
                y, function = outside, lambda *_: outside.array
            case "reversal":
                dim = self.random.randrange(array.ndim)
                y, function = self.emit_reversal(x, dim), lambda arrays, _: np.flip(arrays[other], dim)
            case "constant":
                sevens = np.full_like(array, 7)
                constant = self.emit_value(
                    f"arith.constant dense<{sevens.dtype.type(7)}> : RESULT", sevens, ()
                )
                y, function = self.emit_cast(constant, list(x.unknown)), lambda *_: sevens
            case "add":
                op = "addf" if array.dtype.kind == "f" else "addi"
                y = self.emit_value(
                    f"arith.{op} {x.name}, {state[target].name} : RESULT", array, list(x.unknown)
                )
                function = lambda arrays, _: arrays[other] + arrays[target]  # noqa: E731
            case _:
                value = self.generator.values((), array.dtype)
                scalar, zero = self.program.emit_scalar(value), self.program.emit_index(0)
                index = self.program.emit(
                    f"arith.remui {iteration}, {self.program.emit_index(len(array))} : index"
                )
                indices = join([index] + [zero] * (array.ndim - 1))
                y = self.emit_value(
                    f"tensor.insert {scalar} into {x.name}[{indices}] : RESULT", array, list(x.unknown)
                )

                def function(arrays: list[Array], step: int) -> Array:
                    result = arrays[other].copy()
                    result[(step % len(result), *[0] * (result.ndim - 1))] = value
                    return result

        state[target] = y
        return lambda arrays, step: [
            function(arrays, step) if i == target else a for i, a in enumerate(arrays)
        ]

    def add_loop(self, x: Value) -> Value:
        """A loop that carries two tensors. The one that it does not return is a result of the program."""
        count, is_while = self.random.randint(0, 3), self.random.random() < 0.3
        zero, one, end = self.program.emit_index(0), self.program.emit_index(1), self.emit_index(count)
        second = self.random.choice([x, self.add_reversal(x)])
        name, types = f"%loop{len(self.program.lines)}", f"{x.type}, {x.type}"
        state = [Value(f"{name}_{suffix}", x.array, x.unknown) for suffix in "ab"]
        a, b, iteration = state[0].name, state[1].name, f"{name}_i"
        if is_while:
            self.program.lines.append(
                f"{name}:3 = scf.while ({a} = {x.name}, {b} = {second.name}, {iteration} = {zero}) "
                f": ({types}, index) -> ({types}, index) {{ "
                f"{name}_c = arith.cmpi slt, {iteration}, {end} : index "
                f"scf.condition({name}_c) {a}, {b}, {iteration} : {types}, index "
                f"}} do {{ ^bb0({a}: {x.type}, {b}: {x.type}, {iteration}: index):"
            )
        else:
            self.program.lines.append(
                f"{name}:2 = scf.for {iteration} = {zero} to {end} step {one} "
                f"iter_args({a} = {x.name}, {b} = {second.name}) -> ({types}) {{"
            )
        updates = [self.emit_update(state, x, iteration) for _ in range(self.random.randint(1, 4))]
        following = f", {self.program.emit(f'arith.addi {iteration}, {one} : index')}" if is_while else ""
        self.program.lines.append(
            f"scf.yield {state[0].name}, {state[1].name}{following} : {types}{', index' * is_while} }}"
        )
        arrays = [x.array, second.array]
        for step in range(count):
            for update in updates:
                arrays = update(arrays, step)
        self.program.results.append(Value(f"{name}#1", arrays[1], x.unknown))
        return Value(f"{name}#0", arrays[0], x.unknown)

    def add_call(self, x: Value) -> Value:
        """Moves a chain into a private function, which takes the chain's parameters too."""
        program = self.program
        line_count, argument_count = len(program.lines), len(program.arguments)
        y = self.add_chain(Value("%source", x.array, x.unknown))
        body, program.lines = program.lines[line_count:], program.lines[:line_count]
        extra, name = program.arguments[argument_count:], f"@callee{len(program.callees)}"
        parameters = join([f"%source: {x.type}", *(f"{value.name}: {value.type}" for value in extra)])
        program.callees.append(
            f"func.func private {name}({parameters}) -> {y.type} {{\n"
            + "".join(f"  {line}\n" for line in [*body, f"return {y.name} : {y.type}"])
            + "}\n"
        )
        operands = [x, *extra]
        return self.emit_value(
            f"func.call {name}({join([value.name for value in operands])}) "
            f": ({join_types(operands)}) -> RESULT",
            y.array,
            list(y.unknown),
        )

    def generate(self, steps: Sequence[Callable[[Value], Value | None]], is_chain: bool = False) -> None:
        """Applies each step to an earlier value. The last value, and some others, are results."""
        values = [self.source]
        for step in steps:
            candidates = [
                y for y in values if 1 <= y.array.ndim <= 4 and math.prod(y.array.shape) < MAX_ELEMENTS
            ]
            is_last = is_chain or self.random.random() < 0.6
            if y := step(candidates[-1] if is_last else self.random.choice(candidates)):
                values.append(y)
        self.program.results += [y for y in values if y is values[-1] or self.random.random() < 0.25]

    def choose_steps(self, has_control_flow: bool) -> list[Callable[[Value], Value | None]]:
        steps: list[Callable[[Value], Value | None]] = [
            *[self.add_chain] * 3,
            self.add_broadcast,
            self.add_call,
            self.add_concat,
            self.add_flattening,
            self.add_gather,
            self.add_insertion,
            self.add_masking,
            self.add_narrow_convolution,
            self.add_packing,
            self.add_partial_write,
            self.add_reversal,
            self.add_slice,
            self.add_tensor_pad,
        ]
        steps += [self.add_branch, self.add_loop, self.add_loop, self.add_selection] * 3 * has_control_flow
        return self.random.choices(steps, k=self.random.randint(2, 5))


def generate_graph(program: Program, seed: str) -> None:
    generator = GraphGenerator(program, seed, is_degenerate=False)
    generator.generate(generator.choose_steps(has_control_flow=False))


def generate_control_flow(program: Program, seed: str) -> None:
    generator = GraphGenerator(program, seed, is_degenerate=seed.endswith("0"))
    generator.generate(generator.choose_steps(has_control_flow=True))


def generate_degenerate(program: Program, seed: str) -> None:
    """A dynamic size is 0 or 1 at run time, and a pad makes the result non-empty."""
    generator = GraphGenerator(program, seed, is_degenerate=True)
    merge = generator.random.choice([generator.add_chain, generator.add_flattening])
    steps = [*generator.choose_steps(has_control_flow=False)[:1], merge, generator.add_padding]
    generator.generate([*steps, *[generator.add_chain] * generator.random.randrange(2)], is_chain=True)


GRAPHS = {"graph": generate_graph, "control": generate_control_flow, "degenerate": generate_degenerate}
