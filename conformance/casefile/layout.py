"""Writes a case as JSON that a person can read."""

import json
from typing import Any

_COLUMNS = 140


def laid_out(value: Any, indent: str = "") -> str:
    """Each value on one line where it fits."""
    line, deeper = json.dumps(value), indent + "  "
    if len(deeper) + len(line) <= _COLUMNS or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        return "[" + ",".join(f"\n{deeper}{laid_out(item, deeper)}" for item in value) + f"\n{indent}]"
    fields = (f"\n{deeper}{json.dumps(key)}: {laid_out(item, deeper)}" for key, item in value.items())
    return "{" + ",".join(fields) + f"\n{indent}}}"
