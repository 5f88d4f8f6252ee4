"""The pinned SDKs, each as "name version"."""

import json
import re
from collections.abc import Mapping
from datetime import date

from .processes import FOLDER


def _required(file: str) -> dict[str, str]:
    return dict(re.findall(r"^(\S+)==(\S+)$", (FOLDER / file).read_text(), re.MULTILINE))


PYTHON = _required("requirements.txt")
NODE: dict[str, str] = json.loads((FOLDER / "package.json").read_text())["dependencies"]
# When the SDKs were pinned. Defaults are judged by this day, so that no verdict changes with the clock.
PINNED_ON = date(2027, 1, 2)


def pinned(package: str, packages: Mapping[str, str] = NODE | PYTHON) -> str:
    """A name that both registries have is Python's, unless `packages` is NODE."""
    return f"{package} {packages[package]}"
