"""What earlier runs found out, so that a run can be resumed and a change redoes only what it touches."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .mutants import digest

VERSION = 1
_TOOL = ["mutants.py", "outline.py", "requirements.txt"]


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            kept = json.loads(path.read_bytes())
        except (OSError, ValueError):
            kept = {}
        if kept.get("version") != VERSION:
            kept = {}
        self._maker = digest(*(Path(__file__).with_name(name).read_text("utf-8") for name in _TOOL))
        # By the digest of a file: its mutants.
        self.mutants: dict[str, list[Any]] = kept["mutants"] if kept.get("maker") == self._maker else {}
        # By the digest of a case and the whole reference: the lines that it runs, and its cost.
        self.traces: dict[str, Any] = kept.get("traces", {})
        # By a mutant's name: its verdict, its killer, and the cases that it passed.
        self.results: dict[str, dict[str, str]] = kept.get("results", {})
        self._bits: dict[str, int] = kept.get("bits", {})

    def bit(self, key: str) -> int:
        """The place of a case, as it ran on some source, in every set of passed cases."""
        return self._bits.setdefault(key, len(self._bits))

    def passed(self, name: str) -> int:
        return int(self.results.get(name, {}).get("passed", "0"), 16)

    def add_passes(self, name: str, keys: Iterable[str]) -> None:
        passed = self.passed(name) | sum(1 << self.bit(key) for key in set(keys))
        self.results[name] = {"verdict": "pass", "passed": f"{passed:x}"}

    def save(self) -> None:
        kept = {"version": VERSION, "maker": self._maker, "mutants": self.mutants, "traces": self.traces}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        pending = self._path.with_suffix(".part")
        pending.write_text(json.dumps(kept | {"results": self.results, "bits": self._bits}), "utf-8")
        pending.replace(self._path)
