"""Turns the tools' flags into options of `reblock.compile`."""

from collections.abc import Iterable
from typing import Any


def parse_flags(flags: Iterable[str]) -> dict[str, Any]:
    pairs = (flag.replace("--no-optimize", "optimize=false").lstrip("-").partition("=") for flag in flags)
    return {name: value for name, _, value in pairs}
