"""The lines of `doctor`."""

import os
from collections.abc import Iterator, Sequence
from datetime import date

from mediaconform import styles as bundled
from mediaconform.conformance.errors import UsageError
from mediaconform.conformance.reports.text import printable
from mediaconform.reference.core.errors import MediaError
from mediaconform.reference.core.values import JsonObject, as_text

from .choosing import IMAGE_TOOL, checked_style, verbs_of
from .keys import keys_of


def findings(sources: Sequence[str]) -> list[str]:
    try:
        styles = {source: checked_style(source) for source in sources or bundled.names()}
    except MediaError as error:
        raise UsageError(error.message) from None
    rows = [(name, ", ".join(verbs_of(style)), keys_of(style, os.environ)) for name, style in styles.items()]
    names_width, verbs_width = (max(len(str(row[column])) for row in rows) for column in (0, 1))
    lines = [printable(f"{name:{names_width}}  {verbs:{verbs_width}}  {keys}") for name, verbs, keys in rows]
    ends = [f"{name} {line}" for name, style in styles.items() for line in known_ends(style, date.today())]
    lines += ["", *map(printable, ends)] if ends else []
    if sources:
        return lines
    from ..image_tool import image_finding

    return [*lines, "", printable(f"{IMAGE_TOOL}: {image_finding(os.environ)}")]


def known_ends(style: JsonObject, today: date) -> Iterator[str]:
    """The defaults that have an end date, and the ends that left a parameter with no default."""
    uses = [
        (verb, name, rules)
        for verb in verbs_of(style)
        for name, rules in style["verbs"][verb].get("params", {}).items()
    ]
    if tool_model := style.get("assets", {}).get("defaultModel"):
        uses += [
            (IMAGE_TOOL, "model", rules | {"default": tool_model})
            for *at, rules in uses
            if at == ["image", "model"]
        ]
    for user, name, rules in uses:
        for value, day in rules.get("ends", {}).items():
            ending = f"{value} {'ended' if day < today.isoformat() else 'ends'} on {day}"
            if value == as_text(rules.get("default")):
                yield f"{user}: the default {name} {ending}. Give another {name}"
            elif "default" not in rules:
                yield f"{user}: there is no default {name}. {ending}"
