"""Checks style and case files, and goes on past a fault to find the others."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mediaconform import styles as bundled_styles
from mediaconform.specs import own_specs
from mediaconform.specs.documents import DocumentError, read_document

from ..casefile.case import BUNDLED
from ..casefile.loading import cases_in, load_cases, suite_folders
from ..errors import UsageError
from ..reports.text import counted
from . import case_rules
from .case_rules import Placed

# Past this, the rest of a file is not searched: each further fault costs another reading of what it shares.
MAX_FAULTY_CASES = 50


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    styles: int = 0
    case_files: int = 0
    cases: list[Placed] = field(default_factory=list)
    specs: list[Path] = field(default_factory=list)  # the folders of those whose every case was read
    all_loaded: bool = True

    def thin_rules(self, fewer_than: int) -> list[str]:
        """The thinnest first. They are no faults."""
        counts = Counter(id for case, _ in self.cases for id in case.requirements)
        ids = dict.fromkeys(
            [*(rule.id for specs in self.specs for _, rule in case_rules.rules_in(specs)), *counts]
        )
        thin = sorted((id for id in ids if counts[id] < fewer_than), key=lambda id: counts[id])
        return [f"{id}: {counted(counts[id], 'case')}" for id in thin]

    def summary(self) -> str:
        styles, files = counted(self.styles, "style"), counted(self.case_files, "case file")
        verdict = counted(len(self.faults), "fault") if self.faults else "no fault"
        return f"Checked {styles} and {files} ({counted(len(self.cases), 'case')}): {verdict}."


def lint(paths: Sequence[Path] = (), *, strict: bool = False) -> Findings:
    """With no path, the whole suite. `strict` holds other files to the rules of the suite's."""
    paths = paths or [*map(bundled_styles.find, bundled_styles.names()), *suite_folders()]
    suites = [folder.resolve() for folder in suite_folders()]
    findings = Findings()
    for file in {file.resolve(): file for path in paths for file in _files_in(path)}.values():
        _check_file(file, findings)
    groups: dict[Path | None, list[Placed]] = defaultdict(list)
    for placed in findings.cases:
        is_strict = strict or any(map(placed.case.file.resolve().is_relative_to, suites))
        groups[None if is_strict else placed.case.file].append(placed)
        findings.faults += map(str, case_rules.citation_faults(placed, strict=is_strict))
        if is_strict:
            findings.faults += map(str, [*case_rules.url_faults(placed), *case_rules.deadline_faults(placed)])
    findings.faults += [str(fault) for group in groups.values() for fault in case_rules.twin_faults(group)]
    homes = {case_rules.SPECS: BUNDLED, **{folder: folder / "cases" for folder in own_specs.folders()}}
    for specs, cases in homes.items():
        if any(cases.resolve().is_relative_to(path.resolve()) for path in paths) or not cases.exists():
            findings.specs.append(specs)
            findings.faults += case_rules.misnumbered_requirements(specs)
            if findings.all_loaded:  # or a rule's only case may be one that did not load
                findings.faults += case_rules.uncovered_requirements(
                    [case for case, _ in groups[None]], specs
                )
    return findings


def _files_in(path: Path) -> list[Path]:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise UsageError(f"{path}: there is no such file or folder. Check the path.")
    if not path.is_dir():
        return [path]
    found = []
    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[:1] != "." and name != "node_modules"]
        found += [Path(parent, name) for name in names if name.endswith(".json")]
    if not (ours := sorted(file for file in found if _is_named_as_cases(file) or _looks_like_a_style(file))):
        raise UsageError(f"{path}: this folder has no style and no *.cases.json file. Check the path.")
    return ours


def _is_named_as_cases(file: Path) -> bool:
    return file.name == "cases.json" or file.name.endswith(".cases.json")


def _looks_like_a_style(file: Path) -> bool:
    """A folder has other JSON too, such as package.json, which is none of our business."""
    if not file.is_file():
        return False
    try:
        document = read_document(file)
    except DocumentError:
        try:
            with file.open("rb") as opened:
                return b'"verbs"' in opened.read(2**20)
        except OSError:
            return True  # so that it is reported as unreadable
    return isinstance(document, dict) and ("verbs" in document or "baseUrl" in document)


def _check_file(file: Path, findings: Findings) -> None:
    is_cases = _is_named_as_cases(file)
    try:
        document = read_document(file)
    except DocumentError as error:
        findings.faults.append(str(error))
        findings.all_loaded &= not is_cases
    else:
        is_cases |= isinstance(document, dict) and "cases" in document
        findings.faults += (
            _case_file_faults(file, document, findings) if is_cases else _style_faults(file, document)
        )
    findings.case_files += is_cases
    findings.styles += not is_cases


def _style_faults(file: Path, style: Any) -> Iterator[str]:
    from mediaconform.reference import MediaError, create_media

    if not isinstance(style, dict):
        yield str(DocumentError(file, (), "it is neither a style nor a case file", "Use a JSON object"))
        return
    try:
        create_media(style)
    except MediaError as error:
        yield f"{file}: {error.message.removeprefix('style: ')}"


def _case_file_faults(file: Path, document: Any, findings: Findings) -> list[str]:
    try:
        findings.cases += [Placed(case, ("cases", index)) for index, case in enumerate(load_cases([file]))]
    except (DocumentError, UsageError) as first:
        findings.all_loaded = False
        return list(dict.fromkeys([str(first), *_case_by_case(file, document, findings)]))
    return []


def _case_by_case(file: Path, document: Any, findings: Findings) -> Iterator[str]:
    """The loader stops at a file's first fault, so give it one case at a time."""
    entries = document.get("cases") if isinstance(document, dict) else None
    prefix, faulty = file.name.removesuffix(".json").removesuffix(".cases"), 0
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        try:
            (case,) = cases_in({**document, "cases": [entry]}, file, prefix)
        except DocumentError as error:
            at = (
                ("cases", index, *error.location[2:])
                if error.location[:2] == ("cases", 0)
                else error.location
            )
            yield str(DocumentError(file, at, error.problem, error.next_step))
            if (faulty := faulty + 1) == MAX_FAULTY_CASES:
                yield f"{file}: stopped after {faulty} faulty cases. Mend these, and lint it again."
                return
        else:
            findings.cases.append(Placed(case, ("cases", index)))
