"""A difference as a case file that a person can read, and keep."""

import hashlib
import json
from pathlib import Path

from ..authoring.generated_files import write_generated
from ..casefile.case import JsonObject
from ..casefile.layout import laid_out

_MARK = ("_writtenBy", "mediaconform fuzz")


def write_case(entry: JsonObject, note: str, folder: Path) -> Path:
    """Named after its content, so that neither shards nor later runs replace another finding."""
    name = "difference_" + hashlib.sha256(json.dumps(entry).encode()).hexdigest()[:8]
    file = folder / f"{name}.cases.json"
    document = {"casesVersion": 1, _MARK[0]: _MARK[1], "cases": [{"name": name, "note": note, **entry}]}
    write_generated(file, laid_out(document) + "\n", _MARK)
    return file
