"""Copies the schemas next to a user's files, so that an editor can complete them with no network."""

import json
from pathlib import Path

from mediaconform.specs.schema import FOLDER

from .generated_files import write_generated

_DESCRIBES = {"cases.schema.json": "a case file", "style.schema.json": "a style"}


def write_schemas(folder: Path) -> list[str]:
    """A line for each file, which says how to use it."""
    lines = []
    for name, described in _DESCRIBES.items():
        text = (FOLDER / name).read_text(encoding="utf-8")
        write_generated(folder / name, text, ("title", json.loads(text)["title"]))
        lines.append(f'Wrote {folder / name}. In {described} beside it, add "$schema": "./{name}"')
    return lines
