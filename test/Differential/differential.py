"""Compares random programs with NumPy, on the tuned path and through linalg.

A failure prints the options that repeat it alone.
"""

import argparse
import ctypes
import itertools
import mmap
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from cuda_driver import Driver
from flags import parse_flags
from graphs import GRAPHS
from host_passes import HOST_PASSES
from library import CUDA_HOST, Library, describe, make_poison
from program import Program
from random_programs import GENERATORS
from reference import is_same

# Several cases share one function, since starting a tool costs more than a case.
BATCH = 10
ALL_GENERATORS = GENERATORS | GRAPHS
TIMEOUT = int(os.environ.get("REBLOCK_TEST_TIMEOUT", "300"))


def run_tool(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=TIMEOUT)
    assert done.returncode == 0, f"{command[0]} exits with {done.returncode}: {done.stderr[:1500]}"
    return done


def copy_to_page_edge(array, at_end):
    """A copy that faults on an access past its end, or before its start."""
    page = mmap.PAGESIZE
    inner = -(-array.nbytes // page) * page
    memory = np.frombuffer(mmap.mmap(-1, inner + 2 * page), np.uint8)
    for offset in (0, page + inner):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + offset), page, 0) == 0
    start = page + (inner - array.nbytes if at_end else 0)
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def call_library(path, inputs, like, directory):
    library = Library(path)
    results = []
    for at_end in (False, True):
        resident = [copy_to_page_edge(array, at_end) for array in inputs]
        outputs = [copy_to_page_edge(make_poison(array), at_end) for array in like]
        assert library.shapes(list(map(describe, resident)), len(like)) == [a.shape for a in like]
        library.bind(list(map(describe, resident)), list(map(describe, outputs)))()
        assert [a.tobytes() for a in resident] == [a.tobytes() for a in inputs], "an input was modified"
        results.append([array.tobytes() for array in outputs])
    assert results[0] == results[1], "the result depends on where the buffers are"
    for i, array in enumerate(outputs):
        np.save(directory / f"out{i}.npy", array)


def call_on_emulator(path, inputs, like, directory):
    """Each buffer starts some elements past an aligned address, and ends with its allocation."""
    driver = Driver(Path(shutil.which("reblock-run")).parent / "../lib/reblock-emulator/libcuda.so.1")
    driver.push_context(0)
    random_source = random.Random(str([x.shape for x in inputs]))

    def upload(array):
        return driver.upload(array, random_source.randrange(16) * array.itemsize)

    # As pinned memory, an input serves both the host and the kernels.
    tensors = [describe(x, upload(x), CUDA_HOST) for x in inputs]
    addresses = [upload(make_poison(y)) for y in like]
    Library(path).bind(tensors, list(map(describe, like, addresses)))()
    for i, (address, array) in enumerate(zip(addresses, like, strict=True)):
        np.save(directory / f"out{i}.npy", driver.download(address, array))


def call_package(source, flags, inputs, like, directory):
    import ml_dtypes
    import reblock

    floats = {"|V1": ml_dtypes.float8_e4m3fn, "|V2": ml_dtypes.bfloat16}
    function = reblock.compile(source, verify_each=True, **parse_flags(flags))
    results = function(*(x.view(floats.get(x.dtype.str, x.dtype)) for x in inputs))
    for i, (result, array) in enumerate(zip(results if len(like) != 1 else [results], like, strict=True)):
        np.save(directory / f"out{i}.npy", result.view(array.dtype) if array.dtype.kind == "V" else result)


def run_in_child(function, *arguments):
    """A stray access then ends only the child."""
    child = multiprocessing.Process(target=function, args=arguments)
    child.start()
    child.join()
    assert child.exitcode == 0, f"the call exits with {child.exitcode}"


def run_host_passes(backend, source, directory):
    imported, script, lowered = (directory / f"{name}.mlir" for name in ("imported", "script", "host"))
    text = run_tool("reblock-opt", source, "--reblock-import", "--reblock-lower-quantized").stdout
    text, script_text = HOST_PASSES[backend](text, random.Random(source.read_text()))
    imported.write_text(text)
    script.write_text(script_text)
    library = f"--transform-preload-library=transform-library-paths={script}"
    cleanup = ["--canonicalize"] if backend == "tiled" else []
    run_tool("reblock-opt", imported, library, "--transform-interpreter", *cleanup, "-o", lowered)
    return lowered


def compile_as_host(source, library):
    """Runs the CPU pipeline, but with the kernels that a host compiler gets."""
    pipeline = "--reblock-to-llvm=entry=main threads=1 optimize=false"
    passes = run_tool("reblock-opt", source, pipeline, "--dump-pass-pipeline").stderr.partition("passes:")[2]
    assert "all-ops=true" in passes
    passes = " ".join(passes.replace("all-ops=true", "all-ops=false").split())
    lowered, translated = library.with_suffix(".mlir"), library.with_suffix(".ll")
    run_tool("reblock-opt", source, f"--pass-pipeline={passes}", "-o", lowered)
    run_tool("mlir-translate", "--mlir-to-llvmir", lowered, "-o", translated)
    run_tool("clang", "-shared", "-fPIC", translated, "-lm", "-o", library)


def run_backend(backend, source, flags, inputs, like, directory):
    if backend in ("library", "gpu-library", "host-kernels"):
        path, is_gpu = directory / "libkernel.so", backend == "gpu-library"
        if backend == "host-kernels":
            compile_as_host(source, path)
        else:
            run_tool("reblock-compile", source, *flags, *["--target=gpu-emulator"] * is_gpu, "-o", path)
        run_in_child(call_on_emulator if is_gpu else call_library, path, inputs, like, directory)
    elif backend == "python":
        run_in_child(call_package, source, flags, inputs, like, directory)
    else:
        if backend == "linalg":
            lowered = directory / "linalg.mlir"
            run_tool("reblock-opt", source, "--reblock-import", "--convert-reblock-to-linalg", "-o", lowered)
            source, flags = lowered, [*flags, "--no-optimize"]
        elif backend in HOST_PASSES:
            source, flags = run_host_passes(backend, source, directory), [*flags, "--no-optimize"]
        elif backend != "cpu":
            flags = [*flags, f"--backend={backend}"]
        for i, array in enumerate(inputs):
            np.save(directory / f"in{i}.npy", array)
        files = [f"--input={directory}/in{i}.npy" for i in range(len(inputs))]
        files += [f"--output={directory}/out{i}.npy" for i in range(len(like))]
        run_tool("reblock-run", source, *flags, *files)
    return [np.load(directory / f"out{i}.npy") for i in range(len(like))]


def check(kind, seeds, backend, flags, directory):
    program, starts, result_seeds = Program(), [], []
    for seed in seeds:
        starts.append(len(program.arguments))
        ALL_GENERATORS[kind](program, f"{kind}{seed}")
        result_seeds += [seed] * (len(program.results) - len(result_seeds))
    source = directory / "program.mlir"
    source.write_text(program.text())
    inputs = [value.array for value in program.arguments]
    expected_arrays = [value.array for value in program.results]

    passes = {
        "gradient": f"--reblock-vjp=arguments={','.join(map(str, starts))}",
        "dilated": "--reblock-expand-dilation",
    }
    if kind in passes:
        run_tool("reblock-opt", source, "--reblock-import", passes[kind], "-o", directory / "passed.mlir")
        source = directory / "passed.mlir"
    if kind != "gradient":
        flags = [*flags, "--no-optimize"] if kind == "dilated" else flags
        for seed, actual, expected in zip(
            result_seeds,
            run_backend(backend, source, flags, inputs, expected_arrays, directory),
            expected_arrays,
            strict=True,
        ):
            assert is_same(actual, expected), f"case {seed} differs"
        return

    # For a linear F, <F(x), g> = <x, vjp(g)>.
    numbers = np.random.default_rng(seeds[0])
    cotangents = [np.array(numbers.integers(-9, 10, y.shape), y.dtype) for y in expected_arrays]
    points = [inputs[start] for start in starts]
    gradients = run_backend(
        backend, source, [*flags, "--entry=main_vjp"], inputs + cotangents, points, directory
    )
    for seed, x, y, g, gradient in zip(seeds, points, expected_arrays, cotangents, gradients, strict=True):
        assert np.sum(y * g, dtype="f8") == np.sum(x * gradient, dtype="f8"), (
            f"case {seed} breaks the identity"
        )


def check_stored(source, backend, flags):
    """A program that once failed. The archive beside it has its inputs, and then NumPy's result."""
    arrays = dict(np.load(source.with_suffix(".npz")))
    expected = arrays.pop("expected")
    with tempfile.TemporaryDirectory() as directory:
        (actual,) = run_backend(backend, source, flags, list(arrays.values()), [expected], Path(directory))
    assert is_same(actual, expected), f"{source} differs on {backend}"


def find_failures(kind, seeds, backend, flags, options):
    with tempfile.TemporaryDirectory() as temporary:
        try:
            check(kind, seeds, backend, flags, options.keep or Path(temporary))
        except (AssertionError, subprocess.TimeoutExpired) as error:
            alone = [find_failures(kind, [seed], backend, flags, options) for seed in seeds if len(seeds) > 1]
            if not any(alone):
                print(
                    f"FAIL --kind={kind} --seed={seeds[0]} --case-count={len(seeds)} --backend={backend} "
                    f"{' '.join(f'--flag={flag}' for flag in flags)}: {error}",
                    flush=True,
                )
            return sum(alone) or 1
    return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--kind", choices=ALL_GENERATORS)
    source.add_argument("--stored", type=Path, nargs="+", help="programs with an .npz file beside them")
    parser.add_argument("--cpus", nargs="+", default=[None], help="processors that the batches take in turn")
    parser.add_argument("--case-count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="that of the first case")
    parser.add_argument(
        "--backend",
        action="append",
        choices=[
            "library",
            "linalg",
            "cpu",
            "python",
            "gpu-emulator",
            "gpu-library",
            "cuda",
            "host-kernels",
            *HOST_PASSES,
        ],
    )
    parser.add_argument("--flag", action="append", default=[], help="passed on to the tools")
    parser.add_argument("--keep", type=Path, help="a directory for the files of one batch")
    options = parser.parse_args()
    backends, flags = options.backend or ["library", "linalg"], options.flag
    os.environ.setdefault("REBLOCK_OPTIONS", "--verify-each")
    if options.stored:
        for source, backend in itertools.product(options.stored, backends):
            check_stored(source, backend, flags)
        return 0
    seeds = range(options.seed, options.seed + options.case_count)
    with ProcessPoolExecutor(1 if options.keep else None) as pool:
        jobs = [
            pool.submit(
                find_failures,
                options.kind,
                seeds[i : i + BATCH],
                backend,
                [*flags, f"--cpu={cpu}"] if cpu else flags,
                options,
            )
            for i, cpu in zip(range(0, len(seeds), BATCH), itertools.cycle(options.cpus))
            for backend in backends
        ]
        failures = sum(job.result() for job in jobs)
    print(f"{options.case_count} cases, {failures} failures")
    return failures != 0


if __name__ == "__main__":
    np.seterr(all="ignore")
    sys.exit(main())
