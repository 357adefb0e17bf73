"""Checks `reblock rewrite` and `reblock.compile` on random models, against their own runtime."""

import argparse
import contextlib
import io
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import reblock
from model_builders import BUILDERS
from reblock.__main__ import main as run_command

# Compiling takes much longer than rewriting.
COMPILED_SEED_PERIOD = 7


class ModelGenerator:
    """Each step takes `value`, of rank 4, to another. The batch stays first."""

    def __init__(self, builder_type, seed):
        self.random, self.rng = random.Random(seed), np.random.default_rng(seed)
        self.shape = [self.random.randint(1, 2), *(self.random.choice([4, 6, 8, 12]) for _ in range(3))]
        self.input_shape = list(self.shape)
        self.dynamic_axes = self.random.choice([(), (), (0,), (0, *builder_type.spatial_axes)])
        self.builder = builder_type(
            [-1 if axis in self.dynamic_axes else size for axis, size in enumerate(self.shape)]
        )
        self.value = self.builder.input
        steps = [
            self.pad,
            self.pad,
            self.slice,
            self.concatenate,
            self.convolve,
            self.pool,
            self.add_constant,
            self.change_layout,
            self.split_and_join,
        ]
        steps += (
            [self.transpose, self.shuffle, self.shuffle, self.move_to_depth]
            if len(self.dynamic_axes) < 3
            else []
        )
        steps += [self.convolve_in_batches] if builder_type.suffix == ".tflite" else []
        results = []
        for _ in range(self.random.randint(2, 9)):
            self.random.choice(steps)()
            results += [self.value] if self.random.random() < 0.1 and self.value != self.builder.input else []
        if self.value == self.builder.input:
            self.add_constant()
        self.data = self.builder.serialize(list(dict.fromkeys([*results, self.value])))

    def draw_floats(self, shape):
        return self.rng.integers(-4, 5, shape).astype(np.float32) / 4

    def transpose(self, order=None):
        order = order or [0, *self.random.sample([1, 2, 3], 3)]
        self.value, self.shape = (
            self.builder.transpose(self.value, order),
            [self.shape[axis] for axis in order],
        )

    def pad(self):
        is_reflected = self.random.random() < 0.3
        limits = [
            min(2, size - 1) if axis in self.builder.spatial_axes else 0
            for axis, size in enumerate(self.shape)
        ]
        low, high = ([self.random.randint(0, limit) for limit in limits] for _ in range(2))
        self.value, self.shape = (
            self.builder.pad(self.value, low, high, is_reflected),
            np.sum([self.shape, low, high], 0).tolist(),
        )

    def slice(self):
        begins, ends, strides = [0] * 4, [2**20] * 4, [1] * 4
        for axis in self.random.sample([1, 2, 3], 2):
            if self.shape[axis] > 3:
                begins[axis], ends[axis], strides[axis] = self.random.choice(
                    [(1, -1, 1), (0, -1, 1), (1, 2**20, 2), (-1, 0, -1), (1, 3, 1)]
                )
                self.shape[axis] = len(range(self.shape[axis])[begins[axis] : ends[axis] : strides[axis]])
        self.value = self.builder.slice(self.value, begins, ends, strides)

    def concatenate(self):
        axis = self.random.randint(1, 3)
        self.value = self.builder.concatenate(self.value, self.builder.relu(self.value), axis)
        self.shape[axis] *= 2

    def split_and_join(self):
        axis = self.random.randint(1, 3)
        if self.shape[axis] > 1:
            bounds = [
                [(begin, end) if each == axis else (0, 2**20) for each in range(4)]
                for begin, end in ((0, 1), (1, 2**20))
            ]
            parts = [self.builder.slice(self.value, *np.transpose(pairs), [1] * 4) for pairs in bounds]
            self.value = self.builder.concatenate(*self.random.sample(parts, 2), axis)

    def add_constant(self, dynamic_axes=None):
        dynamic_axes = dynamic_axes or self.dynamic_axes
        shape = [
            1 if axis in dynamic_axes or self.random.random() < 0.5 else size
            for axis, size in enumerate(self.shape)
        ]
        self.value = self.builder.add(
            self.value,
            self.builder.add_constant(self.draw_floats(shape[self.random.randint(0, 3) :]), np.float32),
        )

    def change_layout(self):
        order = [0, *self.random.sample([1, 2, 3], 3)]
        self.transpose(order)
        self.value = self.builder.add(self.value, self.builder.relu(self.value))
        self.add_constant([axis for axis in range(4) if order[axis] in self.dynamic_axes])
        self.transpose(np.argsort(order).tolist())

    def shuffle(self):
        """Splits some dimensions, permutes the factors, and merges them again."""
        factors = []
        for size in self.shape[1:]:
            factors += (
                self.random.choice([[2, size // 2], [size // 2, 2]])
                if size % 2 == 0 and len(factors) < 3
                else [size]
            )
        order = self.random.sample(range(len(factors)), len(factors))
        self.value = self.builder.transpose(
            self.builder.reshape(self.value, [-1, *factors]), [0, *(axis + 1 for axis in order)]
        )
        parts = np.split(np.take(factors, order), sorted(self.random.sample(range(1, len(factors)), 2)))
        self.shape[1:] = [int(part.prod()) for part in parts]
        self.value = self.builder.reshape(self.value, [-1, *self.shape[1:]])

    def move_to_depth(self):
        """A space-to-depth with channels first, in any order of the channels."""
        _, channels, height, width = self.shape
        if height % 2 == width % 2 == 0:
            blocks = self.builder.reshape(self.value, [-1, channels, height // 2, 2, width // 2, 2])
            self.shape[1:] = [channels * 4, height // 2, width // 2]
            moved = self.builder.transpose(blocks, [0, *self.random.sample([1, 3, 5], 3), 2, 4])
            self.value = self.builder.reshape(moved, [-1, *self.shape[1:]])

    def slide(self, span, stride=1):
        """Gives `shape` the positions of a window, if that fits."""
        fits = all(self.shape[axis] >= span for axis in self.builder.spatial_axes)
        for axis in self.builder.spatial_axes if fits else ():
            self.shape[axis] = (self.shape[axis] - span) // stride + 1
        return fits

    def draw_weights(self, tap_count):
        axis = self.builder.channel_axis
        weights = self.draw_floats([4, tap_count, tap_count, self.shape[axis]])
        self.shape[axis] = 4
        return weights

    def convolve(self):
        tap_count = self.random.randint(1, 3)
        dilation, stride = self.random.choice([(1, 1), (1, 2), (2, 1)])
        if self.slide((tap_count - 1) * dilation + 1, stride):
            self.value = self.builder.convolve(self.value, self.draw_weights(tap_count), dilation, stride)

    def pool(self):
        if self.slide(2):
            self.value = self.builder.pool(self.value, is_average=self.random.random() < 0.5)

    def convolve_in_batches(self):
        block, margin = self.random.randint(2, 3), self.random.randint(0, 1)
        extras = [-size % block for size in self.shape[1:3]]
        if self.slide(2 * block * (1 - margin) + 1):
            amounts = [[margin * block, margin * block + extra] for extra in extras]
            value = self.builder.convolve(
                self.builder.move_batch("SPACE_TO_BATCH_ND", self.value, block, amounts),
                self.draw_weights(3),
                1,
                1,
            )
            value = self.builder.relu(value) if self.random.random() < 0.5 else value
            self.value = self.builder.move_batch(
                "BATCH_TO_SPACE_ND", value, block, [[0, extra] for extra in extras]
            )


def rewrite(*arguments):
    """Returns the report, and the op counts before and after."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        run_command(["rewrite", *map(str, arguments)])
    total = next(line for line in output.getvalue().splitlines() if line.startswith("total"))
    return output.getvalue(), *map(int, total.split()[1:])


def assert_close(outputs, expected_outputs):
    for actual, expected in zip(outputs, expected_outputs, strict=True):
        np.testing.assert_allclose(
            actual, expected, rtol=1e-5, atol=1e-5 * np.abs(expected).max(), strict=True
        )


def check_case(builder_type, seed, directory):
    generator = ModelGenerator(builder_type, seed)
    source, result, again = (
        directory / f"{name}{builder_type.suffix}" for name in ("source", "result", "again")
    )
    source.write_bytes(generator.data)
    flags = (
        [
            generator.random.choice(
                ["--max-rank=4", f"--without={generator.random.choice(builder_type.excluded_names)}"]
            )
        ]
        if seed % 3 == 0
        else []
    )
    try:
        _, before, after = rewrite(source, "-o", result, *flags)
    except SystemExit as error:
        assert flags and "cannot be replaced" in str(error), error
        return "refused"
    assert flags or after <= before
    # A multiple of each block and stride keeps the model valid.
    larger = [
        size + (1 if axis == 0 else 48) * (axis in generator.dynamic_axes)
        for axis, size in enumerate(generator.input_shape)
    ]
    function = reblock.compile(source) if seed % COMPILED_SEED_PERIOD == 0 else None
    for shape in generator.input_shape, larger:
        x = generator.draw_floats(shape)
        try:
            expected_outputs = builder_type.run(source, x)
        except RuntimeError:
            assert shape != generator.input_shape
            continue
        assert_close(builder_type.run(result, x), expected_outputs)
        if function:
            outputs = function(x)
            assert_close(outputs if isinstance(outputs, tuple) else [outputs], expected_outputs)
    rewrite(result, "-o", again, *flags)
    assert again.read_bytes() == result.read_bytes(), "a second run changes the model"
    return "simpler" if after < before else "not simpler"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=BUILDERS)
    parser.add_argument("--case-count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts = dict.fromkeys(["simpler", "not simpler", "refused", "failed"], 0)
    with tempfile.TemporaryDirectory() as directory:
        for seed in range(options.seed, options.seed + options.case_count):
            try:
                counts[check_case(BUILDERS[options.format], seed, Path(directory))] += 1
            except Exception as error:
                counts["failed"] += 1
                print(f"seed {seed}: {error!r:.300}", flush=True)
    print(counts)
    sys.exit(counts["failed"] != 0 or counts["simpler"] == 0)


if __name__ == "__main__":
    main()
