from concurrent.futures import ThreadPoolExecutor

import cupy
import jax
import numpy as np
import pytest
import reblock
import torch
from numpy.testing import assert_array_equal

X = np.arange(48, dtype="f4").reshape(6, 8)
# Functions that copy an array to the device and back.
LIBRARIES = {
    "torch": (lambda x: torch.tensor(x, device="cuda"), lambda y: y.cpu().numpy()),
    "jax": (jax.numpy.asarray, np.asarray),
    "cupy": (cupy.asarray, cupy.asnumpy),
}
VIEWS = {
    "compact": lambda x: x,
    "transposed": lambda x: x.T,
    "strided": lambda x: x[::2],
    "misaligned": lambda x: x.reshape(-1)[1:],
    "empty": lambda x: x[:0],
}
EDGE_PAD = """
  func.func @main(%x: tensor<?x8xf32>, %count: index) -> tensor<?x8xf32> {
    %y = reblock.pad %x low [%count, 0] high [0, 0] mode edge : tensor<?x8xf32> -> tensor<?x8xf32>
    return %y : tensor<?x8xf32>
  }"""
DELAY_CYCLES = 200_000_000


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", ["f4", "f2", "u1", "c8", "?"])
def test_pad(library, view, dtype):
    upload, download = LIBRARIES[library]
    x = VIEWS[view](upload(X.astype(dtype)))
    y = reblock.pad(x, 2, 1, value=1)
    assert type(y) is type(x) and y.device == x.device
    expected = np.pad(VIEWS[view](X.astype(dtype)), (2, 1), constant_values=1)
    assert_array_equal(download(y), expected, strict=True)


@pytest.mark.parametrize("library", LIBRARIES)
def test_program_on_another_thread(library):
    upload, download = LIBRARIES[library]
    with ThreadPoolExecutor(1) as executor:
        y = executor.submit(reblock.compile(EDGE_PAD), upload(X), 3).result()
    assert_array_equal(download(y), np.pad(X, [(3, 0), (0, 0)], "edge"))


@pytest.mark.parametrize("library", LIBRARIES)
def test_fill_value_on_the_device(library):
    upload, download = LIBRARIES[library]
    x = upload(X)
    assert_array_equal(download(reblock.pad(x, 1, 0, value=x.max())), np.pad(X, (1, 0), constant_values=47))


@pytest.mark.parametrize("library", LIBRARIES)
def test_changing_sizes(library):
    upload, download = LIBRARIES[library]
    for size in range(100, 700, 99):
        x = np.arange(size * size, dtype="i4").reshape(size, size)
        assert_array_equal(download(reblock.pad(upload(x), 3, 2, mode="wrap")), np.pad(x, (3, 2), "wrap"))


def test_bfloat16():
    x = torch.rand(2, 8, 6, 6, device="cuda").bfloat16()
    y = reblock.depth_to_space(x, 2, layout="channels_first", order="crd")
    assert torch.equal(y, torch.nn.functional.pixel_shuffle(x, 2))


def test_torch_stream_order():
    x = torch.zeros(6, 8, device="cuda")
    reblock.pad(x, 1, 1)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda._sleep(DELAY_CYCLES)
        y = reblock.pad(x.fill_(5), 1, 1)
        assert not stream.query()
        assert y.sum().item() == 5 * 48


def test_cupy_stream_order():
    x = cupy.zeros((6, 8), "f4")
    reblock.pad(x, 1, 1)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(DELAY_CYCLES)
        x.fill(5)
        assert reblock.pad(x, 1, 1).sum().item() == 5 * 48


def test_jax_input_is_still_being_computed():
    ones = jax.numpy.ones((4096, 4096))
    compute = jax.jit(lambda x: jax.lax.fori_loop(0, 50, lambda _, y: y @ x / 4096, x))
    for _ in range(2):
        assert bool((reblock.pad(compute(ones), 1, 1, mode="edge") == 1).all())


def test_torch_graph():
    x = torch.zeros(6, 8, device="cuda")
    reblock.pad(x, 1, 1, mode="reflect")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        y = reblock.pad(x, 1, 1, mode="reflect")
    x.copy_(torch.from_numpy(X))
    graph.replay()
    assert_array_equal(y.cpu().numpy(), np.pad(X, 1, "reflect"))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: reblock.space_to_batch(x, 2, 1, 1),
        lambda x: reblock.pad(x, 1, 0, mode="reflect"),
        lambda x: reblock.extract_patches(x, 3, padding="same"),
    ],
)
def test_torch_gradients(function):
    x = torch.rand(2, 4, 4, 2, dtype=torch.float64, device="cuda", requires_grad=True)
    assert torch.autograd.gradcheck(function, [x])


def test_torch_gradient_of_a_fill_value_on_the_device():
    value = torch.tensor(2.0, device="cuda", requires_grad=True)
    reblock.pad(torch.zeros(6, 8, device="cuda"), 1, 0, value=value).sum().backward()
    assert value.grad.item() == 7 * 9 - 6 * 8
