"""A team's own specs: a folder whose capabilities, rules and cases join the bundled ones for this process."""

import graphlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .capabilities import NEEDS, unknown_capability
from .documents import DocumentError
from .requirements import Requirement, read_rules, requirements

MAX_BYTES = 2**20

_NEEDS = re.compile(r"\b[Nn]eeds\s+((?:`[^`]+`(?:,?\s+and\s+|,\s+)?)+)")
_NAME = re.compile(r"[a-z][a-z0-9-]*")

_folders: list[Path] = []
_rules: list[Requirement] = []


def folders() -> tuple[Path, ...]:
    return tuple(_folders)


def rules_as_json() -> list[dict[str, str]]:
    return [
        {"id": rule.id, "level": rule.level, "text": rule.text, "document": rule.document} for rule in _rules
    ]


def add_rules_from_json(written: Iterable[Mapping[str, Any]]) -> None:
    """From a report, which may be read where the folder is not."""
    for each in written:
        if each["id"] not in requirements():
            _rules.append(Requirement(each["id"], each["level"], each["text"], each["document"], None))
            requirements()[each["id"]] = _rules[-1]


def add(folder: Path) -> None:
    """Each Markdown file with rules is a capability of the same name. A bundled name adds rules to that one."""
    if folder.resolve() in map(Path.resolve, _folders):
        return
    needs: dict[str, tuple[str, ...]] = {}
    rules = []
    for file in sorted(folder.glob("*.md")):
        text = _read(file)
        if found := read_rules(text, file.name, file.stem):
            rules += [(file, rule) for rule in found]
            if file.stem not in NEEDS:
                needs[file.stem] = _needs_of(file, text)
    if not rules:
        next_step = "Check the path, or add a file NAME.md with lines such as `- **ACME-1** (must) …`"
        raise DocumentError(folder, (), "this folder has no spec with a rule", next_step)
    for name in _after_their_needs(folder, needs):
        NEEDS[name] = needs[name]
    for file, rule in rules:
        if earlier := requirements().get(rule.id):
            raise DocumentError(file, (), f"{rule.id} is already in {earlier.document}", "Give it a new id")
        requirements()[rule.id] = rule
        _rules.append(rule)
    _folders.append(folder)


def _read(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise DocumentError(file, (), "it is over 1 MiB", "Split it")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DocumentError(file, (), f"cannot read it ({error.strerror})", "Check the path") from None
    except UnicodeDecodeError:
        raise DocumentError(file, (), "it is not UTF-8", "Save the file as UTF-8") from None


def _needs_of(file: Path, text: str) -> tuple[str, ...]:
    """As its opening says: "It needs `safety` and `bytes`." """
    if not _NAME.fullmatch(file.stem):
        problem = f'"{file.stem}" cannot name a capability'
        raise DocumentError(file, (), problem, "Name the file in lower-case letters, digits and hyphens")
    sentence = _NEEDS.search(text.partition("\n- **")[0])
    return tuple(re.findall(r"`([^`]+)`", sentence[1])) if sentence else ("core",)


def _after_their_needs(folder: Path, needs: dict[str, tuple[str, ...]]) -> list[str]:
    for name, needed in needs.items():
        if unknown := [each for each in needed if each not in NEEDS and each not in needs]:
            raise DocumentError(folder / f"{name}.md", (), *unknown_capability(unknown[0]))
    try:
        return [name for name in graphlib.TopologicalSorter(needs).static_order() if name in needs]
    except graphlib.CycleError as error:
        problem = f"these capabilities need each other: {', '.join(error.args[1][1:])}"
        raise DocumentError(folder, (), problem, "Drop one of the needs") from None
