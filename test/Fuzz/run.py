"""Usage: run.py BUILD SECONDS [TARGET]... Runs the fuzzers, whose corpora stay in BUILD."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

build, seconds, *targets = sys.argv[1:]
options = "allow_user_poisoning=0:detect_container_overflow=0"
for target in targets or ["ops", "import", "npy"]:
    corpus = Path(build, "corpus", target)
    corpus.mkdir(parents=True, exist_ok=True)
    if target == "npy":
        for i, dtype in enumerate(["?", "<f4", ">f4", "V2", ">i8", "c16"]):
            np.save(corpus / f"seed{i}.npy", np.zeros((2, 3, 1), dtype, "CF"[i % 2]))
    flags = [f"-max_total_time={seconds}", "-timeout=20", "-max_len=400", f"-artifact_prefix={corpus}-"]
    command = [
        Path(build, "test/bin", f"fuzz-{target}"),
        *flags,
        "-verbosity=0",
        "-print_funcs=0",
        "-print_final_stats=1",
        corpus,
    ]
    if status := subprocess.call(command, env=os.environ | {"ASAN_OPTIONS": options}):
        sys.exit(status)
