import pytest
import reblock
import torch
from torch.nn import functional

GEOMETRY = {
    "strides": (2, 1),
    "dilations": (1, 2),
    "low": 1,
    "high": 1,
    "layout": "channels_first",
    "order": "crd",
}
OPS = {
    "space_to_batch": lambda x: reblock.space_to_batch(x, (2, 3), (1, 0), (1, 2)),
    "batch_to_space": lambda x: reblock.batch_to_space(x, (2, 1), 1, 0),
    "space_to_depth": lambda x: reblock.space_to_depth(x, 2, order="crd"),
    "depth_to_space": lambda x: reblock.depth_to_space(x, 2, layout="channels_first"),
    "pad": lambda x: reblock.pad(x, (0, 1, 2, 0), 1, mode="reflect"),
    "unpad": lambda x: reblock.unpad(x, (0, 1, 0, 1), (0, 1, 1, 0), mode="edge"),
    "extract_patches": lambda x: reblock.extract_patches(x, 2, **GEOMETRY),
    "accumulate_patches": lambda x: reblock.accumulate_patches(x, (7, 8), 2, strides=2, padding="same"),
}


def make_input(*shape, **options):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(0), **options)


@pytest.mark.parametrize("name", OPS)
def test_gradient(name):
    x = make_input(2, 4, 4, 4, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(OPS[name], x, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(OPS[name], x, fast_mode=True)


def test_gradient_of_fill():
    x, value = (
        make_input(3, 2, dtype=torch.float64),
        torch.tensor(2.0, dtype=torch.float64, requires_grad=True),
    )
    assert torch.autograd.gradcheck(lambda value: reblock.pad(x, 1, 2, value=value), value)


def test_gradient_of_program():
    function = reblock.compile("""
      func.func @main(%x: tensor<?xf64>, %y: tensor<?xf64>) -> tensor<?xf64> {
        %z = "tf.Mul"(%x, %y) : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
        %w = reblock.pad %z low [2] high [0] mode wrap : tensor<?xf64> -> tensor<?xf64>
        return %w : tensor<?xf64>
      }""")
    x, y = make_input(2, 5, dtype=torch.float64)
    assert torch.autograd.gradcheck(function, (x.requires_grad_(), y.requires_grad_()))
    assert torch.autograd.gradcheck(lambda y: function(x.detach().numpy(), y), y)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.uint8, torch.bool, torch.complex64])
@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_pixel_shuffle(dtype, memory_format):
    x = (make_input(2, 8, 5, 7) * 9).abs().to(dtype, memory_format=memory_format)
    y = reblock.depth_to_space(x, 2, layout="channels_first", order="crd")
    assert y.dtype == dtype and torch.equal(y, functional.pixel_shuffle(x, 2))


def test_unfold_of_a_slice():
    x = make_input(2, 3, 9, 16)[..., ::2]
    expected = functional.unfold(x, 2, dilation=(1, 2), padding=1, stride=(2, 1))
    assert torch.equal(OPS["extract_patches"](x).flatten(2), expected)


def test_lazy_conjugate_and_narrow_fill():
    x = make_input(3, dtype=torch.complex64).conj()
    assert torch.equal(reblock.pad(x, 1, 0), functional.pad(x, (1, 0)))
    x = make_input(3, dtype=torch.bfloat16)
    assert torch.equal(reblock.pad(x, 1, 0, value=0.3), functional.pad(x, (1, 0), value=0.3))


def test_other_device():
    with pytest.raises(TypeError, match="on meta"):
        reblock.pad(torch.empty(3, device="meta"), 1, 0)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_data_loader():
    images = make_input(4, 3, 512, 512)
    expected = functional.pixel_unshuffle(images, 2)

    def collate(batch):
        return reblock.space_to_depth(torch.stack(batch), 2, layout="channels_first", order="crd")

    assert torch.equal(collate(list(images)), expected)
    loader = torch.utils.data.DataLoader(
        images, batch_size=2, num_workers=2, collate_fn=collate, multiprocessing_context="fork", timeout=60
    )
    assert torch.equal(torch.cat(list(loader)), expected)
