"""The real secrets that a program can find beside it. No report may show one, even if the program prints it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values

from mediaconform.fake_server.simulation.provider import Provider
from mediaconform.fake_server.simulation.simulator import KEY

_AFTER_A_PREFIX = r"(?=[\w-]{0,40}\d)[\w-]{30,}"  # a long name in words has no digit
_ID_AND_SECRET = "[0-9a-f-]{36}:[0-9a-f]{32}"
_SECRET_NAME = re.compile("(?i)key|token|secret|passw|credential|auth")
_URL_WITH_A_PASSWORD = re.compile(r"://[^/\s]*:[^/\s]*@")


def shape_of_keys(providers: Iterable[Provider]) -> re.Pattern[str]:
    """Matches what looks like a real key of one of them, and not our own fake key."""
    prefixes = "|".join(re.escape(each.key_prefix) for each in providers if each.key_prefix)
    return re.compile(
        f"(?<![A-Za-z0-9])(?!{re.escape(KEY)})(?:(?:{prefixes}){_AFTER_A_PREFIX}|{_ID_AND_SECRET})"
    )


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
