"""The baseline: the failures that a team knows of, each with its reason.

An entry is called stale, or removed, only on evidence: its case ran and did not fail, or exists nowhere.
"""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mediaconform.specs import schema
from mediaconform.specs.documents import read_document

from ..casefile.case import BUNDLED, Case
from ..casefile.loading import load_cases
from ..errors import UsageError
from ..reports.model import CaseReport, PortReport, StaleEntry
from ..reports.text import first_problem, visible
from .storage import locked, replace

BASELINE_VERSION = 1


class Baseline:
    def __init__(self, file: Path, *, may_be_new: bool = False) -> None:
        if not may_be_new and not os.path.exists(file):  # noqa: PTH110 (Path.exists can raise)
            raise UsageError(f"{file}: there is no such baseline. Check the path, or add --update-baseline.")
        self.file = file
        self._document = _read(file)
        self._vanished: set[str] = set()

    def entries(self, port: PortReport) -> dict[str, str]:
        entries: dict[str, str] = self._document["ports"].get(visible(port["name"]), {})
        return entries

    def other_ports(self, ports: Iterable[PortReport]) -> list[str]:
        names = {visible(port["name"]) for port in ports}
        return [name for name, entries in self._document["ports"].items() if entries and name not in names]

    def find_vanished(self, loaded: Iterable[Case], other_paths: Sequence[Path] = ()) -> None:
        """A run of one file must not condemn the entries for the others, so look in those too."""
        unseen = {id for entries in self._document["ports"].values() for id in entries}
        unseen -= {case.id for case in loaded}
        recorded = [self.file.resolve().parent / path for path in self._document.get("cases", ())]
        for path in (*other_paths, *recorded, BUNDLED):
            if unseen and os.path.exists(path):  # noqa: PTH110
                with suppress(UsageError):  # it has no case left
                    unseen -= {case.id for case in load_cases([path])}
        self._vanished = unseen

    def excuses(self, port: PortReport, case: CaseReport) -> bool:
        return case["verdict"] == "fail" and case["id"] in self.entries(port)

    def apply(self, port: PortReport) -> None:
        for case in port["cases"]:
            if self.excuses(port, case):
                case["verdict"], case["reason"] = "known-failure", self.entries(port)[case["id"]]
        if stale := self._stale(port):
            port["stale"] = stale

    def _stale(self, port: PortReport) -> list[StaleEntry]:
        verdicts = {case["id"]: case["verdict"] for case in port["cases"]}
        stale: list[StaleEntry] = []
        for id, reason in self.entries(port).items():
            if id in self._vanished:
                stale.append({"id": id, "reason": reason, "why": "no-such-case"})
            elif verdicts.get(id) == "pass":
                stale.append({"id": id, "reason": reason, "why": "passes"})
            # While a required capability is missing, its entries wait for it to come back.
            elif verdicts.get(id) == "unsupported" and "missingCapabilities" not in port:
                stale.append({"id": id, "reason": reason, "why": "unsupported"})
        return stale

    def update(self, ports: Sequence[PortReport], paths: Sequence[Path], reason: str | None) -> str:
        """Add the failures, drop the stale entries, keep all else, and say what was done."""
        file = self.file.resolve()
        try:
            with locked(file.parent):
                self._document = _read(self.file)  # again, since another shard may have written it
                changes = [self._revise(port, reason) for port in ports]
                added, removed = sum(count for count, _ in changes), sum(count for _, count in changes)
                if added:
                    self._record(paths, file.parent)
                if added or removed or not file.exists():
                    self._write(file)
        except OSError as error:
            raise UsageError(f"{self.file}: cannot write it ({error.strerror}). It is unchanged.") from None
        return f"Baseline {self.file}: {added} added, {removed} removed."

    def _revise(self, port: PortReport, reason: str | None) -> tuple[int, int]:
        stale = {entry["id"] for entry in self._stale(port)}
        kept = {id: text for id, text in self.entries(port).items() if id not in stale}
        new = {
            case["id"]: visible(reason or first_problem(case))
            for case in port["cases"]
            if case["verdict"] == "fail" and case["id"] not in kept
        }
        ports = self._document["ports"] | {visible(port["name"]): dict(sorted((kept | new).items()))}
        self._document["ports"] = {name: entries for name, entries in sorted(ports.items()) if entries}
        return len(new), len(stale)

    def _record(self, paths: Sequence[Path], folder: Path) -> None:
        own = [path.resolve() for path in paths if not path.resolve().is_relative_to(BUNDLED.resolve())]
        if known := {*self._document.get("cases", ()), *(os.path.relpath(path, folder) for path in own)}:
            self._document["cases"] = sorted(known)

    def _write(self, file: Path) -> None:
        text = json.dumps(self._document, indent=2, ensure_ascii=False) + "\n"
        if file.exists() and b"\r\n" in file.read_bytes():  # or else every line would show in the diff
            text = text.replace("\n", "\r\n")
        replace(file, text.encode(errors="backslashreplace"))


def _read(file: Path) -> dict[str, Any]:
    if not os.path.exists(file):  # noqa: PTH110
        return {"baselineVersion": BASELINE_VERSION, "ports": {}}
    document: dict[str, Any] = read_document(file)
    schema.check("baseline", document, file)
    return document
