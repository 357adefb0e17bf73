"""PyTorch tensors, with autograd. A CUDA tensor runs on its device's current stream."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, from_numpy, is_grad_enabled, to_dlpack
from torch.autograd import forward_ad

from . import _calls, _numpy
from ._native import Function, Op, Program


def make_scalar(value: Any, like: Any) -> Any:
    return torch.as_tensor(value, dtype=like.dtype, device="cpu")


def _export_array(x: Any, is_compact: bool) -> Any:
    if not isinstance(x, Tensor):
        return _numpy.export_array(x, is_compact)
    # DLPack has no lazy conjugate or negation.
    if is_compact or x.is_conj() or x.is_neg():
        x = x.detach().clone(memory_format=torch.contiguous_format)
    return to_dlpack(x)


def _run_on_gpu(function: Function, arrays: Sequence[Any], device: Any) -> list[Any]:
    if device.type != "cuda" or torch.version.hip:
        raise TypeError(f"expected a tensor on the CPU or an NVIDIA GPU, but got one on {device}")

    def allocate(shape: list[int], type_name: str) -> tuple[Any, int]:
        tensor = torch.empty(shape, dtype=getattr(torch, type_name), device=device)
        return tensor, tensor.data_ptr()

    stream = torch.cuda.current_stream(device).cuda_stream
    return _calls.run_on_gpu(function, arrays, _export_array, allocate, stream)


def _import_result(y: Any) -> Any:
    return from_numpy(y[0]).view(getattr(torch, y[1])) if type(y) is tuple else from_numpy(y)


def _run_without_gradient(function: Function, arrays: Sequence[Any]) -> list[Any]:
    for x in arrays:
        if not getattr(x, "is_cpu", True):
            return _run_on_gpu(function, arrays, x.device)
    return list(map(_import_result, _calls.run(function, arrays, _export_array)))


class _OpGradient(torch.autograd.Function):  # type: ignore[misc]
    """Each op is linear in its source and its fill together."""

    @staticmethod
    def forward(op: Op, *arrays: Any) -> Any:
        return _run_without_gradient(op, arrays)[0]

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Any) -> None:
        context.op, context.shape, context.device = inputs[0], inputs[1].shape, inputs[1].device

    @staticmethod
    def backward(context: Any, cotangent: Any) -> tuple[Any, ...]:
        gradients = [None, None, None]
        if context.needs_input_grad[1]:
            gradients[1] = run(context.op.get_adjoint(context.shape), [cotangent])[0]
        if any(context.needs_input_grad[2:]):
            zeros = torch.zeros(context.shape, dtype=torch.bool, device=context.device)
            is_fill = run(context.op, [zeros, torch.tensor(True, device="cpu")])[0]
            gradients[2] = torch.where(is_fill, cotangent, 0).sum().cpu()
        return tuple(gradients)

    @staticmethod
    def jvp(context: Any, _: None, *tangents: Any) -> Any:
        return run(context.op, tangents)[0]


class _ProgramGradient(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(program: Program, *arrays: Any) -> tuple[Any, ...]:
        return tuple(_run_without_gradient(program, arrays))

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Any) -> None:
        context.program = inputs[0]
        context.save_for_backward(
            *(x if torch.is_tensor(x) else torch.tensor(x, device="cpu") for x in inputs[1:])
        )

    @staticmethod
    def backward(context: Any, *cotangents: Any) -> tuple[Any, ...]:
        indices = [index for index, is_needed in enumerate(context.needs_input_grad[1:]) if is_needed]
        gradients = iter(run(context.program.differentiate(indices), [*context.saved_tensors, *cotangents]))
        return tuple(next(gradients) if is_needed else None for is_needed in context.needs_input_grad)


def run(function: Function, arrays: Sequence[Any]) -> Sequence[Any]:
    is_recorded, x = forward_ad._current_level >= 0, arrays[0]
    # The common case skips the general one's calls, which take as long as all the rest.
    if (
        len(arrays) == 1
        and x.is_cpu
        and not (is_recorded or x.requires_grad or x.is_conj() or x.is_neg())
        and (outputs := function.run((to_dlpack(x),)))
    ):
        return [*map(_import_result, outputs)]
    if is_grad_enabled():
        for x in arrays:
            is_recorded |= getattr(x, "requires_grad", False)
    if not is_recorded:
        return _run_without_gradient(function, arrays)
    if isinstance(function, Op):
        return [_OpGradient.apply(function, *arrays)]
    results: Sequence[Any] = _ProgramGradient.apply(function, *arrays)
    return results
