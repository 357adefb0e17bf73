"""The benchmark's kernels assemble with no spills and no local memory."""

import re
import subprocess
import sys

from workloads import LAYERS, LAYOUTS

ptx = sys.argv[1] + ".ptx"
for workload in [*LAYERS, *LAYOUTS]:
    subprocess.run(
        ["reblock-compile", "--target=ptx", "-o", ptx],
        input=workload.make_program().text(),
        text=True,
        check=True,
    )
    for chip in ("sm_80", "sm_90"):
        command = ["ptxas", "-v", f"-arch={chip}", ptx, "-o", "/dev/null"]
        report = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
        sizes = re.findall(r"(\d+) bytes (?:stack frame|spill)", report)
        assert set(sizes) == {"0"}, f"{workload.name}: {report}"
