"""The baseline: the failures that a team knows of, each with its reason.

An entry is called stale, or removed, only on evidence: its case ran and did not fail, or exists nowhere.
An audit's entry belongs to its provider, as in `openai:start/500/once`. One with no provider may be any provider's,
so it is never stale, and it gets its provider when an update finds that it fails there.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from mediaconform.specs import schema
from mediaconform.specs.documents import read_document

from ..casefile.case import BUNDLED, Case
from ..casefile.loading import load_with_sweep
from ..errors import UsageError
from ..judge.matching import Harm
from ..reports.model import CaseReport, PortReport, StaleEntry
from ..reports.text import first_problem, visible
from . import storage

BASELINE_VERSION = 1


@dataclass(frozen=True)
class Entry:
    reason: str
    harms: tuple[Harm, ...] = ()  # the only ones that it excuses
    flaky: bool = False  # a pass does not make it stale

    @classmethod
    def read(cls, written: str | dict[str, Any]) -> Self:
        if isinstance(written, str):
            return cls(written)
        return cls(written["reason"], tuple(written.get("harms", ())), written.get("flaky", False))

    def to_json(self) -> str | dict[str, Any]:
        more = {key: value for key, value in (("harms", list(self.harms)), ("flaky", self.flaky)) if value}
        return {"reason": self.reason, **more} if more else self.reason


class Baseline:
    def __init__(self, file: Path, *, may_be_new: bool = False, provider: str | None = None) -> None:
        if not may_be_new and not os.path.exists(file):  # noqa: PTH110 (Path.exists can raise)
            raise UsageError(f"{file}: there is no such baseline. Check the path, or add --update-baseline.")
        self.file = file
        self._document = _read(file)
        self._vanished: set[str] = set()
        self._prefix = f"{provider}:" if provider else ""

    def other_ports(self, ports: Iterable[PortReport]) -> list[str]:
        names = {visible(port["name"]) for port in ports}
        return [name for name, entries in self._document["ports"].items() if entries and name not in names]

    def find_vanished(self, loaded: Iterable[Case], other_paths: Sequence[Path] = ()) -> None:
        """A run of one file must not condemn the entries for the others, so look in those too."""
        unseen = {id for entries in self._document["ports"].values() for id in entries} - _ids_of(loaded)
        recorded = [self.file.resolve().parent / path for path in self._document.get("cases", ())]
        for path in (*other_paths, *recorded, BUNDLED):
            if unseen and os.path.exists(path):  # noqa: PTH110
                with suppress(UsageError):  # it has no case left
                    unseen -= _ids_of(load_with_sweep([path]))
        self._vanished = unseen

    def find_vanished_from(self, ids: Iterable[str]) -> None:
        """For an audit, whose cases are in no file."""
        listed = {id for entries in self._document["ports"].values() for id in entries}
        self._vanished = listed - {self._prefix + id for id in ids}

    def listed_harms(self, port_name: str, id: str) -> tuple[Harm, ...]:
        entry = self._entry(port_name, [self._prefix + id, id])
        return entry.harms if entry else ()

    def excuses(self, port: PortReport, case: CaseReport) -> bool:
        entry = self._entry(port["name"], self._names_of(case))
        named = case.get("risks", ()) if case["verdict"] == "warn" else case.get("harms", ())
        return case["verdict"] in ("fail", "warn") and entry is not None and set(named) <= set(entry.harms)

    def apply(self, port: PortReport) -> None:
        for case in port["cases"]:
            if (entry := self._entry(port["name"], self._names_of(case))) and self.excuses(port, case):
                case["verdict"], case["reason"] = "known-failure", entry.reason
            elif entry and case["verdict"] == "fail":
                new = " or ".join(harm for harm in case["harms"] if harm not in entry.harms)
                case["note"] = (
                    f"The baseline lists this case, but not for {new}. {case.get('note', '')}".strip()
                )
        if stale := self._stale(port):
            port["stale"] = stale

    def _written(self, port_name: str) -> dict[str, Any]:
        written: dict[str, Any] = self._document["ports"].get(visible(port_name), {})
        return written

    def _entry(self, port_name: str, ids: Iterable[str]) -> Entry | None:
        written = self._written(port_name)
        return next((Entry.read(written[id]) for id in ids if id in written), None)

    def _names_of(self, case: CaseReport) -> list[str]:
        return list(dict.fromkeys([self._prefix + case["id"], case["id"], *case.get("formerIds", ())]))

    def _stale(self, port: PortReport) -> list[StaleEntry]:
        verdicts = {id: case["verdict"] for case in port["cases"] for id in self._names_of(case)}
        stale: list[StaleEntry] = []
        own = {id: each for id, each in self._written(port["name"]).items() if id.startswith(self._prefix)}
        for id, written in own.items():
            entry = Entry.read(written)
            if id in self._vanished:
                stale.append({"id": id, "reason": entry.reason, "why": "no-such-case"})
            elif verdicts.get(id) == "pass" and not entry.flaky:
                stale.append({"id": id, "reason": entry.reason, "why": "passes"})
            # While a required capability is missing, its entries wait for it to come back.
            elif verdicts.get(id) == "unsupported" and "missingCapabilities" not in port:
                stale.append({"id": id, "reason": entry.reason, "why": "unsupported"})
        return stale

    def update(self, ports: Sequence[PortReport], paths: Sequence[Path], reason: str | None) -> str:
        """Add the failures, drop the stale entries, keep all else, and say what was done."""
        file = self.file.resolve()
        done: Counter[str] = Counter()
        try:
            with storage.locked(file.parent):
                self._document = _read(self.file)  # again, since another shard may have written it
                before = dict(self._document["ports"])
                for port in ports:
                    done += self._revise(port, reason)
                if done["added"]:
                    self._record(paths, file.parent)
                if self._document["ports"] != before or not file.exists():
                    self._write(file)
        except OSError as error:
            raise UsageError(f"{self.file}: cannot write it ({error.strerror}). It is unchanged.") from None
        harms = f" It excuses a new harm in {done['harmful']} of its cases." if done["harmful"] else ""
        return f"Baseline {self.file}: {done['added']} added, {done['removed']} removed.{harms}"

    def _revise(self, port: PortReport, reason: str | None) -> Counter[str]:
        stale = {entry["id"] for entry in self._stale(port)}
        kept = {id: written for id, written in self._written(port["name"]).items() if id not in stale}
        done = Counter(removed=len(stale))
        for case in port["cases"]:
            names = self._names_of(case)
            if not (case.get("harms") or case.get("risks")):
                names = [id for id in names if id.startswith(self._prefix)]
            listed = [Entry.read(kept.pop(id)) for id in names if id in kept]
            if not listed and case["verdict"] != "fail":
                continue
            entry = listed[0] if listed else Entry(visible(reason or first_problem(case)))
            if case["verdict"] in ("fail", "warn"):
                # A harm that is mended leaves the entry, so that it cannot come back unseen.
                still = [name for name in entry.harms if entry.flaky or name in case.get("risks", ())]
                harms = tuple(dict.fromkeys([*still, *case.get("harms", ())]))
                done.update(added=not listed, harmful=not set(harms) <= set(entry.harms))
                entry = replace(entry, harms=harms)
            kept[names[0]] = entry.to_json()
        ports = self._document["ports"] | {visible(port["name"]): dict(sorted(kept.items()))}
        self._document["ports"] = {name: entries for name, entries in sorted(ports.items()) if entries}
        return done

    def _record(self, paths: Sequence[Path], folder: Path) -> None:
        own = [path.resolve() for path in paths if not path.resolve().is_relative_to(BUNDLED.resolve())]
        if known := {*self._document.get("cases", ()), *(os.path.relpath(path, folder) for path in own)}:
            self._document["cases"] = sorted(known)

    def _write(self, file: Path) -> None:
        text = json.dumps(self._document, indent=2, ensure_ascii=False) + "\n"
        if file.exists() and b"\r\n" in file.read_bytes():  # or else every line would show in the diff
            text = text.replace("\n", "\r\n")
        storage.replace(file, text.encode(errors="backslashreplace"))


def _ids_of(cases: Iterable[Case]) -> set[str]:
    return {id for case in cases for id in (case.id, *case.former_ids)}


def _read(file: Path) -> dict[str, Any]:
    if not os.path.exists(file):  # noqa: PTH110
        return {"baselineVersion": BASELINE_VERSION, "ports": {}}
    document: dict[str, Any] = read_document(file)
    schema.check("baseline", document, file)
    return document
