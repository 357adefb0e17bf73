"""Checks the libraries beside this script on the first GPU, and then times them."""

from __future__ import annotations

import argparse
import dataclasses
import importlib.util
import json
import statistics
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import peers
import reference
from cuda_driver import Driver
from library import Array, Library, describe, make_poison
from reference import is_same
from workloads import LAYERS, LAYOUTS

DIRECTORY = Path(sys.argv[0]).resolve().parent


def measure_seconds(call: peers.Call, is_real: bool, has_own_stream: bool = False) -> float:
    """The median of five batches, by CUDA events where those can see the work."""
    call()
    if not is_real or has_own_stream:
        start = time.perf_counter()
        for _ in range(count := 20 if is_real else 1):
            call()
        return (time.perf_counter() - start) / count
    import torch

    times = []
    for _ in range(5):
        before, after = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        before.record()
        for _ in range(10):
            call()
        after.record()
        after.synchronize()
        times.append(before.elapsed_time(after) / 1e4)
    return float(statistics.median(times))


class Case:
    """A library, with buffers that start `offset` elements past an aligned address."""

    def __init__(
        self,
        driver: Driver,
        facts: dict[str, Any],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        offset: int,
    ) -> None:
        self.driver, self.name, self.library = (
            driver,
            facts["name"],
            Library(DIRECTORY / f"{facts['stem']}.so"),
        )
        self.host_arrays = {i: inputs[i].copy() for i in facts.get("on_host", ())}
        self.inputs = [
            describe(self.host_arrays[i])
            if i in self.host_arrays
            else describe(x, driver.upload(x, offset * x.itemsize))
            for i, x in enumerate(inputs)
        ]
        self.outputs = [(driver.upload(make_poison(y), offset * y.itemsize), y) for y in outputs]

    def bind(self, stream: int = 0) -> peers.Call:
        return self.library.bind(self.inputs, [describe(y, address) for address, y in self.outputs], stream)

    def check(self, call: peers.Call, variant: str, stream: int = 0) -> None:
        call()
        for address, expected in self.outputs:
            if not is_same(self.driver.download(address, expected, stream), expected):
                sys.exit(f"error: wrong result for {self.name}, {variant}")
            self.driver.write(address, make_poison(expected))

    def check_other_thread(self) -> None:
        with ThreadPoolExecutor(1) as executor:
            self.check(lambda: executor.submit(self.bind()).result(), "on a thread without a context")

    def check_graph(self, stream: int) -> None:
        """This overwrites the host's parameters, which a graph must not read again."""
        replay = self.driver.capture_graph(stream, self.bind(stream))
        for array in self.host_arrays.values():
            array[...] = make_poison(array)
        for _ in range(2):
            self.check(replay, "in a captured graph", stream)


def find_peers(is_real: bool) -> dict[str, peers.Peer]:
    """The frameworks that are installed, and run on the same kind of device."""
    found: dict[str, peers.Peer] = {}
    device_name = "cuda" if is_real else "cpu"
    if is_real or importlib.util.find_spec("torch"):
        found |= {"PyTorch": peers.Torch(device_name), "torch.compile": peers.Inductor(device_name)}
    if importlib.util.find_spec("jax"):
        peer = peers.Jax()
        if is_real and (backend := peer.jax.default_backend()) != "gpu":
            print(f"JAX is not timed, since its back end is '{backend}'")
        else:
            found["JAX"] = peer
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--emulator", type=Path, help="the emulator's library, in place of the driver")
    emulator = parser.parse_args().emulator
    driver, is_real = Driver(emulator), not emulator
    driver.push_context(0)
    stream, contenders = driver.create_stream(), find_peers(is_real)

    cases, rows = json.loads((DIRECTORY / "cases.json").read_text()), []
    for facts in cases:
        if "layer" in facts:
            workload = dataclasses.replace([*LAYERS, *LAYOUTS][facts["layer"]], shape=facts["shape"])
            inputs = [workload.make_input()]
            outputs = [reference.apply(inputs[0], workload.steps)]
        else:
            arrays = list(np.load(DIRECTORY / f"{facts['stem']}.npz").values())
            inputs, outputs = arrays[: facts["num_inputs"]], arrays[facts["num_inputs"] :]
            # The library's first call loads its kernels, which a capture must allow.
            Case(driver, facts, inputs, outputs, offset=0).check_graph(stream)
            case = Case(driver, facts, inputs, outputs, offset=1)
            case.check(case.bind(), "on misaligned buffers")
            case.check_other_thread()
        case = Case(driver, facts, inputs, outputs, offset=0)
        case.check(case.bind(), "on aligned buffers")
        if "layer" in facts or "is_timed" in facts:
            times = {"reblock": measure_seconds(case.bind(), is_real)}
            if isinstance(peer := contenders.get("PyTorch"), peers.Torch):
                # A copy of half the bytes reads and writes as many in all.
                half = np.zeros(sum(array.nbytes for array in [*inputs, *outputs]) // 2, np.uint8)
                times["copy"] = measure_seconds(peer.torch.from_numpy(half).to(peer.device).clone, is_real)
            for name, peer in contenders.items() if "layer" in facts else ():
                times[name] = measure_seconds(peer.prepare(inputs[0], workload.steps), is_real, name == "JAX")
            rows.append(times)
            print(
                f"{facts['name']}:", ", ".join(f"{n} {t * 1e6:.0f} us" for n, t in times.items()), flush=True
            )
        driver.free_all()

    print(f"{len(cases)} libraries are right")
    for name in ["copy", *contenders]:
        if ratios := [row[name] / row["reblock"] for row in rows if name in row]:
            print(f"speed over {name}: {statistics.geometric_mean(ratios):.2f} (worst {min(ratios):.2f})")


if __name__ == "__main__":
    main()
