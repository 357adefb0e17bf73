"""Makes a directory that checks and times reblock's CUDA libraries on a machine without LLVM."""

from __future__ import annotations

import argparse
import dataclasses
import json
import re
import shutil
import subprocess
import tempfile
import zipapp
from pathlib import Path

import numpy as np

from library import Array
from program import ELEMENTS, Program
from random_programs import GENERATORS
from workloads import LAYERS, LAYOUTS, Workload

HERE = Path(__file__).resolve().parent
# Several times the L2 cache of an H100.
TIMED_BYTES = 400e6
MAX_CASE_BYTES = 100_000


class Kit:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.directory: Path = options.output or options.build / "gpu-kit"
        self.directory.mkdir(parents=True, exist_ok=True)
        self.cases: list[dict[str, object]] = []

    def compile(self, text: str, **facts: object) -> str:
        """Adds a case. Returns the stem of its files."""
        stem = f"case{len(self.cases)}"
        target = "gpu-emulator" if self.options.emulator else "cuda"
        command = [self.options.build / "bin/reblock-compile", f"--target={target}", "--name=kernel", "-o"]
        subprocess.run([*command, self.directory / f"{stem}.so"], input=text.encode(), check=True)
        self.cases.append({"stem": stem, **facts})
        return stem

    def add_checked(
        self, name: str, text: str, inputs: list[Array], outputs: list[Array], **facts: object
    ) -> None:
        stem = self.compile(text, name=name, num_inputs=len(inputs), **facts)
        np.savez_compressed(self.directory / stem, *inputs, *outputs)

    def add_random_cases(self, kind: str, seeds: range) -> None:
        program = Program()
        for seed in seeds:
            alone = Program()
            GENERATORS[kind](alone, f"{kind}{seed}")
            if sum(value.array.nbytes for value in alone.arguments + alone.results) <= MAX_CASE_BYTES:
                GENERATORS[kind](program, f"{kind}{seed}")
        inputs, outputs = (
            [value.array for value in values] for values in (program.arguments, program.results)
        )
        if outputs:
            self.add_checked(
                f"{kind} {seeds}", program.text(), inputs, outputs, on_host=sorted(program.parameters)
            )

    def add_layer(self, index: int, workload: Workload) -> None:
        program = workload.make_program()
        size = program.arguments[0].array.nbytes + program.results[0].array.nbytes
        scale = 1 if self.options.emulator else max(round(TIMED_BYTES / size), 1)
        scaled = dataclasses.replace(workload, shape=[workload.shape[0] * scale, *workload.shape[1:]])
        self.compile(scaled.make_program().text(), name=workload.name, layer=index, shape=scaled.shape)

    def add_extra(self, source: Path) -> None:
        """The expected results of a user's program come from the CPU back end."""
        tools = self.options.build / "bin"
        subprocess.run([tools / "reblock-compile", source, "-o", self.scratch / "libkernel.so"], check=True)
        header = (self.scratch / "kernel.h").read_text()
        dtypes = {element: dtype for dtype, element in ELEMENTS.items()}
        inputs, files = [], []
        for i, (sizes, element) in enumerate(
            re.findall(r"inputs\[\d+\] +tensor<((?:[\d?]+x)*)(.*)>", header)
        ):
            if "?" in sizes:
                raise SystemExit(f"error: {source}: the kit needs static shapes, but argument {i} has none")
            numbers = np.random.default_rng(i).integers(0, 9, list(map(int, sizes.split("x")[:-1])))
            dtype = dtypes[element]
            inputs.append(np.array(numbers).astype(dtype.replace("V", "u")).view(dtype))
            np.save(self.scratch / f"in{i}.npy", inputs[-1])
            files.append(f"--input={self.scratch}/in{i}.npy")
        results = [self.scratch / f"out{i}.npy" for i in range(header.count("* outputs["))]
        subprocess.run(
            [tools / "reblock-run", source, *files, *(f"--output={p}" for p in results)], check=True
        )
        self.add_checked(
            source.name, source.read_text(), inputs, [np.load(p) for p in results], is_timed=True
        )

    def finish(self) -> None:
        (self.directory / "cases.json").write_text(json.dumps(self.cases, indent=1))
        (self.directory / "kernel.h").unlink()
        script = self.scratch / "script"
        shutil.copytree(HERE.parent / "python", script)
        shutil.copy(HERE / "kit.py", script / "__main__.py")
        zipapp.create_archive(script, self.directory / "kit.pyz")
        print(f"Copy {self.directory} to the GPU machine, and run 'python3 kit.pyz' there.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev gpu-kit", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument(
        "programs", nargs="*", type=Path, help="more programs, with static shapes and no host parameters"
    )
    parser.add_argument("--case-count", type=int, default=100, help="of each kind")
    parser.add_argument("--layers", default="", help="only the workloads with this in their name")
    parser.add_argument(
        "--emulator", action="store_true", help="make a kit for the emulator, to test the kit"
    )
    parser.add_argument("--output", type=Path)
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        kit = Kit(options, Path(scratch))
        for kind in ("op", "chain", "space-to-batch-form"):
            for first in range(0, options.case_count, 10):
                kit.add_random_cases(kind, range(first, min(first + 10, options.case_count)))
        for index, workload in enumerate([*LAYERS, *LAYOUTS]):
            if options.layers in workload.name:
                kit.add_layer(index, workload)
        for source in options.programs:
            kit.add_extra(source)
        kit.finish()


if __name__ == "__main__":
    main()
