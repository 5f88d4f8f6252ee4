"""The pinned SDKs, each as "name version"."""

import json
import re
from collections.abc import Mapping

from .processes import FOLDER


def _required(file: str) -> dict[str, str]:
    return dict(re.findall(r"^(\S+)==(\S+)$", (FOLDER / file).read_text(), re.MULTILINE))


PYTHON = _required("requirements.txt")
NODE: dict[str, str] = json.loads((FOLDER / "package.json").read_text())["dependencies"]
VEO_VERSION = _required("requirements-veo.txt")["google-genai"]


def pinned(package: str, packages: Mapping[str, str] = NODE | PYTHON) -> str:
    """A name that both registries have is Python's, unless `packages` is NODE."""
    return f"{package} {packages[package]}"
