"""Each name that the header's includes declare is rejected, or gives a header that compiles."""

import re
import subprocess
import sys
from pathlib import Path

subprocess.run(["reblock-compile", sys.argv[1], "-o", "libkernel.so"], check=True)
header = Path("kernel.h").read_text()
expanded = subprocess.check_output(["gcc", "-std=gnu23", "-E", "-P", "-dD", "kernel.h"], text=True)
names = set(re.findall(r"\b[A-Za-z]\w*", expanded)) | {"typeid", "concept", "std"}
# Names that differ only in their digits share a pattern.
for name in {re.sub(r"\d+|LEAST|least", "", name): name for name in sorted(names)}.values():
    compilers = (["gcc", "-std=gnu23", "-xc"], ["g++", "-std=gnu++23", "-xc++"])
    source = header.replace("kernel", name)
    if any(
        subprocess.run([*c, "-fsyntax-only", "-"], input=source, text=True, capture_output=True).returncode
        for c in compilers
    ):
        tool = subprocess.run(
            ["reblock-compile", f"--name={name}", "-o", "libx.so"], input="", text=True, capture_output=True
        )
        assert "already has a meaning in C" in tool.stderr, name
