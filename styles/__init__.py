"""The bundled styles: one JSON file for each provider."""

import os
from pathlib import Path

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


def find(name_or_path: str | os.PathLike[str]) -> Path:
    """The file of the bundled style of that name. Anything else is taken as a path."""
    if isinstance(name_or_path, str) and name_or_path in names():
        return _FOLDER / f"{name_or_path}.json"
    return Path(name_or_path)
