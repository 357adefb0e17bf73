"""The steps of a workload in other frameworks, each as its users would write them."""

from __future__ import annotations

import abc
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from library import Array
from program import Step
from reference import Ints, Windows

Tensor = Any
Call = Callable[[], Any]


class Peer:
    """Everything as pads, reshapes, transposes and slices. Peers add their own kernels."""

    xp: Any = np
    version = np.__version__

    def prepare(self, x: Array, steps: Sequence[Step]) -> Call:
        return lambda: np.ascontiguousarray(self.apply(x, steps))

    def apply(self, x: Tensor, steps: Sequence[Step]) -> Tensor:
        for name, parameters in steps:
            x = getattr(self, name)(x, **parameters)
        return x

    def pad(self, x: Tensor, low: Ints, high: Ints, mode: str = "constant") -> Tensor:
        return self.xp.pad(x, list(zip(low, high, strict=True)), mode) if any([*low, *high]) else x

    def transpose(self, x: Tensor, order: Ints) -> Tensor:
        return self.xp.transpose(x, order)

    def reshape(self, x: Tensor, shape: Ints) -> Tensor:
        return x.reshape(list(shape))

    def concatenate(self, parts: list[Tensor], axis: int = -1) -> Tensor:
        return self.xp.concatenate(parts, axis)

    def concat(self, x: Tensor, axis: int, branches: Sequence[Sequence[Step]]) -> Tensor:
        return self.concatenate([self.apply(x, steps) for steps in branches], axis)

    def strided_slice(self, x: Tensor, begin: Ints, end: Ints, strides: Ints) -> Tensor:
        return x[tuple(map(slice, begin, end, strides))]

    def flip(self, x: Tensor, axis: int) -> Tensor:
        return self.xp.flip(x, [axis])

    def repeat(self, x: Tensor, axis: int, count: int) -> Tensor:
        return self.xp.repeat(x, count, axis)

    def relu(self, x: Tensor) -> Tensor:
        return self.xp.maximum(x, 0)

    def split(self, x: Tensor, block: Ints) -> Tensor:
        parts = [n for size, b in zip(x.shape[1:-1], block, strict=True) for n in (size // b, b)]
        return self.reshape(x, [x.shape[0], *parts, x.shape[-1]])

    def space_to_batch(self, x: Tensor, block: Ints, low: Ints, high: Ints) -> Tensor:
        m, x = len(block), self.split(self.pad(x, [0, *low, 0], [0, *high, 0]), block)
        x = self.transpose(x, [*range(2, 2 * m + 1, 2), 0, *range(1, 2 * m, 2), 2 * m + 1])
        return self.reshape(x, [math.prod(x.shape[: m + 1]), *x.shape[m + 1 :]])

    def batch_to_space(self, x: Tensor, block: Ints, low: Ints, high: Ints) -> Tensor:
        (a, b), (n, h, w, c) = block, x.shape
        x = self.transpose(self.reshape(x, [a, b, n // a // b, h, w, c]), [2, 3, 0, 4, 1, 5])
        x = self.reshape(x, [n // a // b, h * a, w * b, c])
        return x[:, low[0] : h * a - high[0], low[1] : w * b - high[1]]

    def space_to_depth(self, x: Tensor, block: Ints) -> Tensor:
        x = self.transpose(self.split(x, block), [0, 1, 3, 2, 4, 5])
        return self.reshape(x, [*x.shape[:3], math.prod(x.shape[3:])])

    def depth_to_space(self, x: Tensor, block: Ints, layout: str = "", order: str = "") -> Tensor:
        (a, b), (n, h, w, c) = block, x.shape
        if layout:
            n, c, h, w = x.shape
            x = self.transpose(self.reshape(x, [n, c // a // b, a, b, h, w]), [0, 1, 4, 2, 5, 3])
            return self.reshape(x, [n, c // a // b, h * a, w * b])
        x = self.transpose(self.reshape(x, [n, h, w, a, b, c // a // b]), [0, 1, 3, 2, 4, 5])
        return self.reshape(x, [n, h * a, w * b, c // a // b])

    def extract_patches(self, x: Tensor, **geometry: Any) -> Tensor:
        windows = Windows(x.shape[1:-1], **geometry)
        padded = self.pad(x, windows.low, windows.high)
        return self.concatenate([padded[tap] for tap in windows.taps()])

    def accumulate_patches(self, x: Tensor, sizes: Ints, window: Ints, **_: Any) -> Tensor:
        """For odd windows at stride 1, with SAME padding."""
        depth, parts = x.shape[-1] // math.prod(window), []
        for i, tap in enumerate(itertools.product(*map(range, window))):
            shifts = [k - size // 2 for k, size in zip(tap, window, strict=True)]
            kept = (slice(max(-d, 0), n - max(d, 0)) for d, n in zip(shifts, sizes, strict=True))
            low, high = ([0, *(max(sign * d, 0) for d in shifts), 0] for sign in (1, -1))
            parts.append(self.pad(x[(slice(None), *kept, slice(i * depth, (i + 1) * depth))], low, high))
        return sum(parts[1:], parts[0])


class Jax(Peer):
    def __init__(self) -> None:
        import jax

        self.jax, self.xp, self.version = jax, jax.numpy, jax.__version__

    def prepare(self, x: Array, steps: Sequence[Step]) -> Call:
        resident, compiled = self.xp.asarray(x), self.jax.jit(lambda x: self.apply(x, steps))
        return lambda: compiled(resident).block_until_ready()


class Torch(Peer):
    def __init__(self, device: str = "cpu") -> None:
        import torch

        self.torch, self.device, self.version = torch, device, torch.__version__

    def prepare(self, x: Array, steps: Sequence[Step]) -> Call:
        resident = self.torch.from_numpy(x).to(self.device)
        function = self.compile(lambda x: self.apply(x, steps).contiguous())
        return lambda: function(resident)

    def compile(self, function: Callable[[Tensor], Tensor]) -> Any:
        return function

    def pad(self, x: Tensor, low: Ints, high: Ints, mode: str = "constant") -> Tensor:
        amounts = [n for pair in zip(low[::-1], high[::-1], strict=True) for n in pair]
        pad = self.torch.nn.functional.pad
        if mode == "constant":
            return pad(x, amounts) if any(amounts) else x
        if any(amounts[:2]):
            return pad(x, amounts[:4], mode)
        return pad(x.movedim(3, 1), amounts[2:6], mode).movedim(1, 3)

    def transpose(self, x: Tensor, order: Ints) -> Tensor:
        return x.permute(order)

    def concatenate(self, parts: list[Tensor], axis: int = -1) -> Tensor:
        return self.torch.cat(parts, axis)

    def flip(self, x: Tensor, axis: int) -> Tensor:
        return x.flip(axis)

    def repeat(self, x: Tensor, axis: int, count: int) -> Tensor:
        return x.repeat_interleave(count, axis)

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def depth_to_space(self, x: Tensor, block: Ints, layout: str = "", order: str = "") -> Tensor:
        return self.torch.pixel_shuffle(x, block[0]) if layout else super().depth_to_space(x, block)

    def extract_patches(self, x: Tensor, **geometry: Any) -> Tensor:
        windows, m = Windows(x.shape[1:-1], **geometry), x.ndim - 2
        x = self.pad(x, windows.low, windows.high)
        for i in range(m):
            x = x.unfold(i + 1, windows.window[i], windows.strides[i])
        return x.movedim(m + 1, -1).flatten(m + 1)


class Inductor(Torch):
    def compile(self, function: Callable[[Tensor], Tensor]) -> Any:
        self.torch.compiler.reset()
        return self.torch.compile(function, dynamic=False)


class TensorFlow(Peer):
    def __init__(self) -> None:
        import tensorflow

        self.tf, self.version = tensorflow, tensorflow.__version__

    def prepare(self, x: Array, steps: Sequence[Step]) -> Call:
        resident = self.tf.constant(x)
        if not any(name == "conv" for name, _ in steps):
            return lambda: self.apply(resident, steps)
        graph = self.tf.function(lambda x: self.apply(x, steps))
        return lambda: graph(resident)

    def pad(self, x: Tensor, low: Ints, high: Ints, mode: str = "constant") -> Tensor:
        return self.tf.pad(x, list(zip(low, high, strict=True)), mode)

    def transpose(self, x: Tensor, order: Ints) -> Tensor:
        return self.tf.transpose(x, order)

    def reshape(self, x: Tensor, shape: Ints) -> Tensor:
        return self.tf.reshape(x, shape)

    def relu(self, x: Tensor) -> Tensor:
        return self.tf.nn.relu(x)

    def concatenate(self, parts: list[Tensor], axis: int = -1) -> Tensor:
        return self.tf.concat(parts, axis)

    def flip(self, x: Tensor, axis: int) -> Tensor:
        return self.tf.reverse(x, [axis])

    def repeat(self, x: Tensor, axis: int, count: int) -> Tensor:
        return self.tf.repeat(x, count, axis)

    def space_to_batch(self, x: Tensor, block: Ints, low: Ints, high: Ints) -> Tensor:
        return self.tf.space_to_batch_nd(x, block, list(zip(low, high, strict=True)))

    def batch_to_space(self, x: Tensor, block: Ints, low: Ints, high: Ints) -> Tensor:
        return self.tf.batch_to_space(x, block, list(zip(low, high, strict=True)))

    def space_to_depth(self, x: Tensor, block: Ints) -> Tensor:
        return self.tf.nn.space_to_depth(x, block[0])

    def depth_to_space(self, x: Tensor, block: Ints, layout: str = "", order: str = "") -> Tensor:
        return super().depth_to_space(x, block, layout) if layout else self.tf.nn.depth_to_space(x, block[0])

    def extract_patches(self, x: Tensor, **geometry: Any) -> Tensor:
        window, strides = ([1, *geometry[key], 1] for key in ("window", "strides"))
        if len(window) == 5:
            return self.tf.extract_volume_patches(x, window, strides, geometry["padding"].upper())
        return self.tf.image.extract_patches(x, window, strides, [1] * 4, geometry["padding"].upper())

    def conv(self, x: Tensor, weights: Array, depthwise: bool, **_: Any) -> Tensor:
        if depthwise:
            return self.tf.nn.depthwise_conv2d(x, weights, [1] * 4, "VALID")
        return self.tf.nn.convolution(x, weights)


class Node:
    """A value of an ONNX graph that is being built."""

    def __init__(self, graph: OnnxPeer, name: str, shape: Ints) -> None:
        self.graph, self.name, self.shape = graph, name, list(shape)

    def __getitem__(self, slices: tuple[slice, ...]) -> Node:
        spans = [range(*each.indices(n)) for each, n in zip(slices, self.shape, strict=False)]
        lists = [s.start for s in spans], [s.stop for s in spans], range(len(spans)), [s.step for s in spans]
        return self.graph.add("Slice", [*map(len, spans), *self.shape[len(spans) :]], self, *lists)

    def __add__(self, other: Node) -> Node:
        return self.graph.add("Add", self.shape, self, other)


class OnnxPeer(Peer, abc.ABC):
    """Builds an ONNX model of the steps."""

    def __init__(self) -> None:
        import onnx

        self.onnx = onnx
        self.nodes: list[Any] = []

    def add(self, op: str, shape: Ints, *operands: Node | Ints, **attributes: Any) -> Node:
        def to_node(operand: Node | Ints) -> Node:
            if isinstance(operand, Node):
                return operand
            return self.add("Constant", [], value=self.onnx.numpy_helper.from_array(np.array(operand)))

        names = [to_node(operand).name for operand in operands]
        result = Node(self, f"v{len(self.nodes)}", shape)
        self.nodes.append(self.onnx.helper.make_node(op, names, [result.name], **attributes))
        return result

    def prepare(self, x: Array, steps: Sequence[Step]) -> Call:
        self.nodes, helper = [], self.onnx.helper
        ends = [start := Node(self, "x", x.shape), self.apply(start, steps)]
        element = helper.np_dtype_to_tensor_dtype(x.dtype)
        types = ([helper.make_tensor_value_info(end.name, element, end.shape)] for end in ends)
        graph = helper.make_graph(self.nodes, "workload", *types)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
        return self.load_model(model.SerializeToString(), x)

    @abc.abstractmethod
    def load_model(self, model: bytes, x: Array) -> Call: ...

    def pad(self, x: Tensor, low: Ints, high: Ints, mode: str = "constant") -> Tensor:
        shape = list(map(sum, zip(low, x.shape, high, strict=True)))
        return self.add("Pad", shape, x, [*low, *high], mode=mode) if shape != x.shape else x

    def transpose(self, x: Tensor, order: Ints) -> Tensor:
        return self.add("Transpose", [x.shape[i] for i in order], x, perm=order)

    def reshape(self, x: Tensor, shape: Ints) -> Tensor:
        sizes = [math.prod(x.shape) // -math.prod(shape) if size == -1 else size for size in shape]
        return self.add("Reshape", sizes, x, sizes)

    def flip(self, x: Tensor, axis: int) -> Tensor:
        return self.add("Slice", x.shape, x, [-1], [-x.shape[axis] - 1], [axis], [-1])

    def repeat(self, x: Tensor, axis: int, count: int) -> Tensor:
        outer, inner = x.shape[: axis + 1], x.shape[axis + 1 :]
        x = self.add("Expand", shape := [*outer, count, *inner], self.reshape(x, [*outer, 1, *inner]), shape)
        return self.reshape(x, [*outer[:-1], -1, *inner])

    def concatenate(self, parts: list[Tensor], axis: int = -1) -> Tensor:
        shape = list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        return self.add("Concat", shape, *parts, axis=axis)

    def relu(self, x: Tensor) -> Tensor:
        return self.add("Relu", x.shape, x)


class OnnxRuntime(OnnxPeer):
    def __init__(self) -> None:
        import onnxruntime

        super().__init__()
        self.runtime, self.version = onnxruntime, onnxruntime.__version__

    def load_model(self, model: bytes, x: Array) -> Call:
        session = self.runtime.InferenceSession(model)
        return lambda: session.run(None, {"x": x})[0]


class OpenVino(OnnxPeer):
    def __init__(self) -> None:
        import openvino

        super().__init__()
        self.core, self.version = openvino.Core(), openvino.__version__.partition("-")[0]

    def load_model(self, model: bytes, x: Array) -> Call:
        # By default it would move floats as bf16 where the processor has that.
        settings = {"EXECUTION_MODE_HINT": "ACCURACY"}
        compiled = self.core.compile_model(self.core.read_model(model), "CPU", settings)
        return lambda: compiled(x, share_inputs=True, share_outputs=True)[0]
