"""The real secrets that a program can find beside it. No report may show one, even if the program prints it."""

import re
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values

_SECRET_NAME = re.compile("(?i)key|token|secret|passw|credential|auth")
_URL_WITH_A_PASSWORD = re.compile(r"://[^/\s]*:[^/\s]*@")


def secrets_near(folder: Path) -> dict[str, str]:
    """By name, from each `.env` file of the folder and those above it, where dotenv libraries look."""
    found: dict[str, str] = {}
    for each in (folder, *folder.resolve().parents):
        for file in filter(Path.is_file, sorted(each.glob(".env*"))):
            for name, value in _values_in(file).items():
                if value and (_SECRET_NAME.search(name) or _URL_WITH_A_PASSWORD.search(value)):
                    found[name if found.get(name, value) == value else f"{name}_{len(found)}"] = value
    return found


def _values_in(file: Path) -> dict[str, str | None]:
    with suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as stream:
        return dotenv_values(stream=stream, interpolate=False)
    return {}  # then the program cannot read it either
