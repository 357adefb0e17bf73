import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_examples_run(page):
    blocks = re.findall(r"^```python\n(.*?)^```", (Path(__file__).parents[3] / page).read_text(), re.M | re.S)
    assert blocks
    for block in blocks:
        exec(block, {})
