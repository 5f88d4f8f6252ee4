"""The numbered requirements, read from the spec texts so that each is written once."""

import functools
import re
from pathlib import Path
from typing import Literal, NamedTuple

from .capabilities import NEEDS

Level = Literal["must", "should"]  # a rule is a should when breaking it would hurt no user of the port

TABLE_POINTER = " (See also the table below it.)"

_REQUIREMENT = re.compile(
    r"^[-*] \*\*([A-Z][A-Z0-9]*-\d+)\*\* \((must|should)\) (.*(?:\n  (?!>).*)*)"
    r"((?:\n  >.*)*)"  # its example
    r"((?:\n\n? *\|.*)*)",  # its table
    re.MULTILINE,
)


class Requirement(NamedTuple):
    id: str
    level: Level
    text: str
    document: str  # the spec's file name
    capability: str | None  # None for the rules of the harness itself, which its tests pin
    example: str = ""  # ends with the id of the case that it comes from, in brackets
    table: str = ""  # as Markdown


@functools.cache
def requirements() -> dict[str, Requirement]:
    """By id. A team's own specs add to it."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("*.md")):
        capability = path.stem if path.stem in NEEDS else None
        for rule in read_rules(path.read_text(encoding="utf-8"), path.name, capability):
            found[rule.id] = rule._replace(capability="clock") if rule.id.startswith("CLOCK-") else rule
    return found


def read_rules(spec: str, document: str, capability: str | None) -> list[Requirement]:
    rules = []
    for id, level, text, quoted, table in _REQUIREMENT.findall(spec):
        whole = " ".join(text.split()) + (TABLE_POINTER if table else "")
        example = quoted.replace("\n  >", "").strip()
        rules.append(Requirement(id, level, whole, document, capability, example, table.strip()))
    return rules
