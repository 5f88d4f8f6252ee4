"""Each rule as its spec has it: with its example, and with any table that it points to."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mediaconform import specs
from mediaconform.specs import own_specs
from mediaconform.specs.requirements import TABLE_POINTER, Requirement, requirements

Block = dict[str, Any]  # a paragraph {"text"}, a table {"rows"}, or {"code"}

_BLOCK = re.compile(
    r"^ *```.*\n(?P<code>(?s:.*?))\n *```|(?P<rows>(?:^ *\|.*\n?)+)|(?P<text>(?:^ *[^\s|].*\n?)+)",
    re.MULTILINE,
)
_RULE_OR_HEADING = re.compile(r"[-*] \*\*[A-Z][A-Z0-9]*-\d+\*\* |#+ ")


def all_rules() -> list[dict[str, Any]]:
    """Their texts are still Markdown, of which the script draws the code spans and the emphasis."""
    own = {rule["id"] for rule in own_specs.rules_as_json()}
    return [
        {
            "id": rule.id,
            "level": rule.level,
            "document": rule.document,
            "text": rule.text.removesuffix(TABLE_POINTER),  # the page has the table itself
            "example": rule.example,
            "blocks": _blocks_of(rule),
            "isOfTheHarness": rule.capability is None and rule.id not in own,
        }
        for rule in requirements().values()
    ]


def _blocks_of(rule: Requirement) -> list[Block]:
    """There are none for a team's own rule, if its report is read where its spec is not."""
    # A report names the document, so it is only compared, and never opened by that name.
    for folder in (Path(specs.__file__).parent, *own_specs.folders()):
        blocks = _specs_in(folder).get(rule.document, [])
        for place, block in enumerate(blocks):
            if block.get("text", "")[2:].startswith(f"**{rule.id}** "):
                return _what_follows(blocks[place + 1 :]) or _table_above(rule, blocks[:place])
    return []


def _what_follows(blocks: list[Block]) -> list[Block]:
    found = []
    for block in blocks:
        if _RULE_OR_HEADING.match(block.get("text", "")):
            break
        found.append(block)
    leads_to_the_next_rules = found and found[-1].get("text", "").endswith(":")
    return found[:-1] if leads_to_the_next_rules else found


def _table_above(rule: Requirement, blocks: list[Block]) -> list[Block]:
    """The nearest. For "the table of verbs", it is the nearest whose first column is headed "Verb"."""
    if not (pointer := re.search(r"\b[Tt]he table\b(?: of (\w+)s\b)?", rule.text)):
        return []
    tables = [block for block in blocks if "rows" in block]
    return [table for table in tables if pointer[1] in (None, table["rows"][0][0].lower())][-1:]


@functools.cache
def _specs_in(folder: Path) -> dict[str, list[Block]]:
    return {
        file.name: list(_blocks(file.read_text(encoding="utf-8-sig", errors="replace")))
        for file in folder.glob("*.md")
    }


def _blocks(spec: str) -> Iterator[Block]:
    for found in _BLOCK.finditer(spec):
        if found["rows"]:
            lines = [line.strip() for line in found["rows"].splitlines()]
            yield {"rows": [_cells(line) for line in lines if line.strip("|-: ")]}
        elif found["text"]:
            for item in re.split(r"\n(?=[-*] )", found["text"]):
                yield {"text": " ".join(item.split())}
        else:
            yield {"code": found["code"]}


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line)[1:]
    return [cell.strip().replace("\\|", "|") for cell in (cells if cells[-1] else cells[:-1])]
