"""The eight ops. Each takes an array of any supported library, and returns a new one of that library."""

from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from ._arrays import apply_op
from ._native import Error, Op

ArrayT = TypeVar("ArrayT")
# One integer stands for that integer in each dimension.
Integers = int | Sequence[int]
Layout = Literal["channels_last", "channels_first"]
Order = Literal["dcr", "crd"]
Mode = Literal["constant", "reflect", "symmetric", "edge", "wrap"]
Padding = Literal["valid", "same"]


def space_to_batch(
    x: ArrayT, block: Integers, low: Integers = 0, high: Integers = 0, *, value: Any = None
) -> ArrayT:
    """Pads `x` of shape [N, spatial..., rest...], then moves each position within a block into the batch.

    `low` and `high` are the paddings of the spatial dimensions, which are filled with `value`, or zero.
    One integer as `block` applies to all dimensions but the first and the last.
    """
    return apply_op(Op.create_batch_op("space_to_batch", block, low, high), x, value)


def batch_to_space(x: ArrayT, block: Integers, low: Integers = 0, high: Integers = 0) -> ArrayT:
    """Interleaves parts of the batch in space, then crops by `low` and `high`. It undoes `space_to_batch`."""
    return apply_op(Op.create_batch_op("batch_to_space", block, low, high), x)


def space_to_depth(
    x: ArrayT, block: Integers, *, layout: Layout = "channels_last", order: Order = "dcr"
) -> ArrayT:
    """Moves each position within a block into the channels.

    `x` is [N, spatial..., C], or [N, C, spatial...] with `layout="channels_first"`. In the result's
    channels, the position varies slower with `order="dcr"`, and the channel with `order="crd"`.
    """
    return apply_op(Op.create_depth_op("space_to_depth", block, layout, order), x)


def depth_to_space(
    x: ArrayT, block: Integers, *, layout: Layout = "channels_last", order: Order = "dcr"
) -> ArrayT:
    """Spreads channels over blocks of space. It undoes `space_to_depth`.

    With `layout="channels_first", order="crd"` it is a pixel shuffle.
    """
    return apply_op(Op.create_depth_op("depth_to_space", block, layout, order), x)


def pad(x: ArrayT, low: Integers, high: Integers, *, mode: Mode = "constant", value: Any = None) -> ArrayT:
    """Adds `low` elements before and `high` elements after each dimension.

    The modes are NumPy's. Only "constant" takes a `value`, which is zero by default.
    """
    return apply_op(Op.create_pad_op("pad", low, high, mode), x, value)


def unpad(x: ArrayT, low: Integers, high: Integers, *, mode: Mode = "constant") -> ArrayT:
    """Removes a border, and adds it to the elements that `pad` would fill it from: the adjoint of `pad`."""
    return apply_op(Op.create_pad_op("unpad", low, high, mode), x)


def extract_patches(
    x: ArrayT,
    window: Integers,
    *,
    strides: Integers = 1,
    dilations: Integers = 1,
    padding: Padding = "valid",
    low: Integers | None = None,
    high: Integers | None = None,
    layout: Layout = "channels_last",
    order: Order = "dcr",
    value: Any = None,
) -> ArrayT:
    """Copies each sliding window into the channels (im2col), in any number of spatial dimensions.

    Pass `padding="same"`, or the amounts `low` and `high`. The border is `value`, or zero.
    `layout` and `order` are those of `space_to_depth`. PyTorch's `unfold` is "channels_first" and "crd".
    """
    kind, low, high = _resolve_padding(padding, low, high)
    op = Op.create_patch_op(
        "extract_patches", None, window, strides, dilations, kind, low, high, layout, order
    )
    return apply_op(op, x, value)


def accumulate_patches(
    x: ArrayT,
    sizes: Integers,
    window: Integers,
    *,
    strides: Integers = 1,
    dilations: Integers = 1,
    padding: Padding = "valid",
    low: Integers | None = None,
    high: Integers | None = None,
    layout: Layout = "channels_last",
    order: Order = "dcr",
) -> ArrayT:
    """Adds patches back to where they came from (col2im): the adjoint of `extract_patches`.

    `sizes` are the spatial sizes of the result.
    """
    kind, low, high = _resolve_padding(padding, low, high)
    op = Op.create_patch_op(
        "accumulate_patches", sizes, window, strides, dilations, kind, low, high, layout, order
    )
    return apply_op(op, x)


def _resolve_padding(
    padding: str, low: Integers | None, high: Integers | None
) -> tuple[str, Integers | None, Integers | None]:
    if padding not in ("valid", "same"):
        raise Error(
            f"expected 'padding' to be one of valid, same, but got {padding!r}; "
            "amounts go into 'low' and 'high'"
        )
    if low is None and high is None:
        return padding, None, None
    if padding == "same":
        raise Error(f"expected no 'low' or 'high' with padding 'same', but got {low} and {high}")
    return "explicit", 0 if low is None else low, 0 if high is None else high
