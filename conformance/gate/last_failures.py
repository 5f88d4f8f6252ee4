"""Remembers which cases fail, for --last-failed. The file exists only while some do."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..reports.model import PortReport, failures
from .storage import locked, replace

FILE = Path(".mediaconform/last-failed.json")
_IGNORE = FILE.with_name(".gitignore")
_VERSION = 1


def recall() -> dict[str, set[str]]:
    """Case ids, by adapter command. It is a cache, so a damaged one counts as empty."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(FILE.read_bytes())
        if stored["lastFailedVersion"] == _VERSION:
            return {command: set(map(str, ids)) for command, ids in stored["adapters"].items()}
    return {}


def remember(ports: Mapping[str, PortReport]) -> None:
    """A failure is forgotten only when its case has run again. A read-only folder remembers nothing."""
    if not any(map(failures, ports.values())) and not recall():
        return
    with suppress(OSError), locked(Path()):
        before = recall()
        after = dict(before)
        for command, port in ports.items():
            judged = {case["id"] for case in port["cases"]}
            after[command] = (before.get(command, set()) - judged) | {case["id"] for case in failures(port)}
        listed = {command: sorted(ids) for command, ids in after.items() if ids}
        if listed:
            FILE.parent.mkdir(exist_ok=True)
            if not _IGNORE.exists():
                _IGNORE.write_text("*\n")
            replace(FILE, json.dumps({"lastFailedVersion": _VERSION, "adapters": listed}, indent=1).encode())
        elif before:
            FILE.unlink()
            if list(FILE.parent.iterdir()) == [_IGNORE]:
                _IGNORE.unlink()
                FILE.parent.rmdir()
