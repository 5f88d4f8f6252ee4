"""A difference as a case file that a person can read, and keep."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..authoring.generated_files import write_generated
from ..casefile.case import JsonObject

_MARK = ("_writtenBy", "mediaconform fuzz")
_COLUMNS = 140


def write_case(entry: JsonObject, note: str, folder: Path) -> Path:
    """Named after its content, so that neither shards nor later runs replace another finding."""
    name = "difference_" + hashlib.sha256(json.dumps(entry).encode()).hexdigest()[:8]
    file = folder / f"{name}.cases.json"
    document = {"casesVersion": 1, _MARK[0]: _MARK[1], "cases": [{"name": name, "note": note, **entry}]}
    write_generated(file, _laid_out(document, "") + "\n", _MARK)
    return file


def _laid_out(value: Any, indent: str) -> str:
    """Each value on one line where it fits."""
    line, deeper = json.dumps(value), indent + "  "
    if len(deeper) + len(line) <= _COLUMNS or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        return "[" + ",".join(f"\n{deeper}{_laid_out(item, deeper)}" for item in value) + f"\n{indent}]"
    fields = (f"\n{deeper}{json.dumps(key)}: {_laid_out(item, deeper)}" for key, item in value.items())
    return "{" + ",".join(fields) + f"\n{indent}}}"
