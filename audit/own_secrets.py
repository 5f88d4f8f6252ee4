"""The real secrets that a program can find beside it. No report may show one, even if the program prints it."""

import re
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values

# The keys of OpenAI, ElevenLabs, Replicate, Gemini, xAI, Runway, Luma and fal, but not our own fake one.
KEY_SHAPE = re.compile(
    r"(?<![A-Za-z0-9])(?!sk-mediaconform-fake)"
    r"(?:(?:sk[-_]|r8_|AIza|xai-|key_|luma-)(?=[\w-]{0,40}\d)[\w-]{30,}|[0-9a-f-]{36}:[0-9a-f]{32})"
)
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
