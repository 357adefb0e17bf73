"""One contender, in a process of its own. It reads a request on each line."""

from __future__ import annotations

import dataclasses
import importlib.metadata
import json
import os
import sys
from pathlib import Path

import numpy as np

import peers
from compilers import prepare_iree, prepare_upstream
from program import Program
from timing import Call, Compiled, copy_with_alignment, find_fastest, list_copy_calls, measure_seconds
from workloads import LAYERS, LAYOUTS, TRANSPOSES, Workload, networks

PEERS: dict[str, type[peers.Peer]] = {
    "TensorFlow": peers.TensorFlow,
    "XLA": peers.Jax,
    "PyTorch": peers.Torch,
    "Inductor": peers.Inductor,
    "ONNX Runtime": peers.OnnxRuntime,
    "OpenVINO": peers.OpenVino,
}


def prepare(name: str, peer: peers.Peer | None, branches: list[Workload], build: Path, stem: Path) -> Call:
    """Only reblock has to work for sizes that it does not know."""
    program = Program()
    for workload in branches:
        workload = workload if name.startswith("reblock") else dataclasses.replace(workload, unknown=())
        program.add_chain(workload.make_input(), workload.steps, workload.unknown)
    expected_arrays = [value.array for value in program.results]
    if name.startswith("reblock"):
        compiled = Compiled(program, name.split()[1:])
        return lambda: (compiled.call(), compiled)
    if name.startswith("copy"):
        arrays = copy_with_alignment(program.arguments[0].array), copy_with_alignment(expected_arrays[0])
        copy = find_fastest(list_copy_calls(*arrays, one_thread="--threads=1" in name))
        return lambda: (copy(), arrays)
    if peer:
        calls = [
            peer.prepare(copy_with_alignment(workload.make_input()), workload.steps) for workload in branches
        ]
    else:
        calls = [prepare_iree(build, program) if name == "IREE" else prepare_upstream(build, program, stem)]
    if not all(
        np.array_equal(np.asarray(call()), expected)
        for call, expected in zip(calls, expected_arrays, strict=True)
    ):
        raise ValueError("wrong result")
    return lambda: [call() for call in calls]


def main(name: str, build: str, scratch: str) -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    peer = PEERS[name]() if name in PEERS else None
    version = (
        importlib.metadata.version("iree-base-compiler") if name == "IREE" else peer.version if peer else ""
    )
    print(json.dumps(version), file=replies)
    workloads = {workload.name: [workload] for workload in [*LAYERS, *LAYOUTS, *TRANSPOSES]} | networks()
    call: Call = dict
    for number, line in enumerate(sys.stdin):
        try:
            if title := json.loads(line):
                call = dict
                call = prepare(
                    name, peer, workloads[title], Path(build), Path(scratch, f"{os.getpid()}-{number}")
                )
            reply: float | str = 0 if title else measure_seconds(call)
        except Exception as error:  # A peer lacks a kernel, or is wrong.
            reply = f"{type(error).__name__}: {error}"[:200]
        print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    main(*sys.argv[1:])
