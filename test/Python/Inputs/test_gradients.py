import subprocess

import numpy as np
import pytest
import reblock
import torch

DILATIONS = (2, 3, 4)


def print_network():
    """Each layer is a dilated convolution as TensorFlow prints it, and a tanh."""
    image, weights, pairs = "tensor<1x12x12x2xf32>", "tensor<3x3x2x2xf32>", "tensor<2x2xi32>"
    lines = [f"func.func @main(%x0: {image}, %w0: {weights}, %w1: {weights}, %w2: {weights}) -> {image} {{"]
    for index, rate in enumerate(DILATIONS):
        padded, blocked = (
            f"tensor<{rate * rate}x{size}x{size}x2xf32>" for size in (12 // rate + 2, 12 // rate)
        )
        lines.append(f"""
          %block{index} = arith.constant dense<{rate}> : tensor<2xi32>
          %pads{index} = arith.constant dense<{rate}> : {pairs}
          %crops{index} = arith.constant dense<0> : {pairs}
          %a{index} = "tf.SpaceToBatchND"(%x{index}, %block{index}, %pads{index})
              : ({image}, tensor<2xi32>, {pairs}) -> {padded}
          %b{index} = "tf.Conv2D"(%a{index}, %w{index}) {{padding = "VALID", strides = [1, 1, 1, 1]}}
              : ({padded}, {weights}) -> {blocked}
          %c{index} = "tf.BatchToSpaceND"(%b{index}, %block{index}, %crops{index})
              : ({blocked}, tensor<2xi32>, {pairs}) -> {image}
          %x{index + 1} = "tf.Tanh"(%c{index}) : ({image}) -> {image}""")
    return "\n".join([*lines, f"return %x3 : {image}\n}}"])


@pytest.mark.parametrize("is_folded", [False, True])
def test_dilated_network_matches_torch(is_folded):
    rng = np.random.default_rng(0)
    shapes = [(1, 12, 12, 2), *[(3, 3, 2, 2)] * 3, (1, 12, 12, 2)]
    *arguments, cotangent = (rng.normal(0, 0.4, shape).astype(np.float32) for shape in shapes)
    tensors = [torch.tensor(array, dtype=torch.float64, requires_grad=True) for array in arguments]
    y = tensors[0].permute(0, 3, 1, 2)
    for weights, rate in zip(tensors[1:], DILATIONS, strict=True):
        y = torch.conv2d(y, weights.permute(3, 2, 0, 1), padding=rate, dilation=rate).tanh()
    expected_gradients = torch.autograd.grad(
        y.permute(0, 2, 3, 1), tensors, torch.tensor(cotangent, dtype=torch.float64)
    )
    passes = ["--reblock-import", *["--reblock-optimize"] * is_folded, "--reblock-vjp=arguments=0,1,2,3"]
    text = subprocess.check_output(["reblock-opt", *passes], input=print_network(), text=True)
    assert ("space_to_batch" in text) != is_folded
    for actual, expected in zip(
        reblock.compile(text, entry="main_vjp")(*arguments, cotangent), expected_gradients, strict=True
    ):
        np.testing.assert_allclose(actual, expected, atol=1e-4)


F = torch.nn.functional
PLANES = "tensor<?x2x?x?xf32>"
# Each case is an ONNX op on `%x`, and its equivalent in PyTorch.
RULE_CASES = {
    "linear resize": (
        f'"onnx.Resize"(%x, %none, %scales) {{mode = "linear"}} : ({PLANES}, none, tensor<4xf32>)',
        lambda x: F.interpolate(x, scale_factor=(2, 1.5), mode="bilinear"),
    ),
    "gather": (
        f'"onnx.Gather"(%x, %rows) {{axis = 2}} : ({PLANES}, tensor<3xi64>)',
        lambda x: x[:, :, [3, -1, 3]],
    ),
    "max pooling": (
        f'"onnx.MaxPool"(%x) {{kernel_shape = [3, 2], pads = [1, 0, 1, 0]}} : ({PLANES})',
        lambda x: F.max_pool2d(x, (3, 2), 1, (1, 0)),
    ),
    "average pooling": (
        f'"onnx.AveragePool"(%x) {{kernel_shape = [3, 2], pads = [1, 0, 1, 0]}} : ({PLANES})',
        lambda x: F.avg_pool2d(x, (3, 2), 1, (1, 0), count_include_pad=False),
    ),
    "softmax": (f'"onnx.Softmax"(%x) {{axis = 2}} : ({PLANES})', lambda x: x.softmax(2)),
    "gelu": (f'"onnx.Gelu"(%x) : ({PLANES})', F.gelu),
}


@pytest.mark.parametrize("name", RULE_CASES)
def test_rule_matches_torch(name):
    op, reference = RULE_CASES[name]
    function = reblock.compile(f"""
      func.func @main(%x: {PLANES}) -> {PLANES} {{
        %none = "onnx.NoValue"() : () -> none
        %scales = arith.constant dense<[1.0, 1.0, 2.0, 1.5]> : tensor<4xf32>
        %rows = arith.constant dense<[3, -1, 3]> : tensor<3xi64>
        %y = {op} -> {PLANES}
        return %y : {PLANES}
      }}""")
    torch.manual_seed(0)
    x = torch.randn(2, 2, 5, 6, requires_grad=True)
    cotangent = torch.randn_like(reference(x))
    actual, expected = (torch.autograd.grad(each(x), x, cotangent) for each in (function, reference))
    torch.testing.assert_close(actual, expected)
