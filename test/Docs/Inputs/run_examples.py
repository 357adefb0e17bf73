"""Runs each `console` block, and checks that other code is quoted from tested files."""

import re
import subprocess
import sys
from pathlib import Path

root = Path(sys.argv[1])
Path("docs").symlink_to(root / "docs")
tested = [
    *root.glob("docs/examples/*"),
    *root.glob("test/Embedding/Toy/*"),
    *root.glob("test/Tools/Inputs/*.c"),
]
code = " ".join(" ".join(path.read_text().split()) for path in tested)
count = 0
for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language in ("mlir", "c", "cpp", "cmake", "tablegen") and page.name != "ops.md":
            for line in block.splitlines():
                assert " ".join(line.split()) in code, f"{page.name}: '{line}' is in no tested file"
        for command, shown in (
            re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M) if language == "console" else ()
        ):
            output = subprocess.run(
                command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
            ).stdout
            assert output.rstrip() == shown.rstrip(), f"{page.name}: {command} gives\n{output}"
            count += 1
assert count != 0
