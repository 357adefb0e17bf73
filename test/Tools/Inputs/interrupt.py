"""Ctrl-C leaves no temporary file, and the old output as it was."""

import os
import signal
import subprocess
from pathlib import Path

directory = Path("interrupted")
directory.mkdir()
(directory / "old.npy").write_text("old")
# Opening a pipe blocks the tool once it has written its temporary file.
os.mkfifo(directory / "pipe")
program = (
    "func.func @f(%x: tensor<i8>) -> (tensor<i8>, tensor<i8>) { return %x, %x : tensor<i8>, tensor<i8> }"
)
tool = subprocess.Popen(
    ["reblock-run", "--output=old.npy", "--output=pipe"],
    stdin=subprocess.PIPE,
    cwd=directory,
    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
)
tool.stdin.write(program.encode())
tool.stdin.close()
while len(list(directory.iterdir())) == 2:
    assert tool.poll() is None
tool.send_signal(signal.SIGINT)
assert tool.wait() != 0
assert sorted(path.name for path in directory.iterdir()) == ["old.npy", "pipe"]
assert (directory / "old.npy").read_text() == "old"
