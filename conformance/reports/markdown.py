"""A report as a summary in GitHub's Markdown, short enough for a comment on a pull request.

Every text from outside is in a code span or block, the one place where it makes no link, mention or markup.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from .audits import finding_of_cause
from .model import (
    VERDICTS,
    Cause,
    Change,
    PortReport,
    Report,
    by_capability,
    conforms,
    has_only_audits,
    headline,
    is_audit,
    objections,
    passes,
    run_objections,
    scope,
    tally,
)
from .terminal import (
    cause_title,
    change_counts,
    change_move,
    harm_sentences,
    plain_cause,
    remarks,
    risk_sentences,
)
from .text import WORDS, clipped

MAX_CHARACTERS = 60_000  # a comment holds 65,536
_LISTED = 50
_LONGEST_COMMAND = 1000
_EXPLAINED = 10
_EXPLANATION_CHARACTERS = 4000


def render(report: Report) -> str:
    text = ""
    for block in _blocks(report):
        if len(text) + len(block) > MAX_CHARACTERS:
            return text + "The rest is too long for a summary. The HTML and JSON reports have it all.\n"
        text += block + "\n\n"
    return text[:-1]


def _blocks(report: Report) -> Iterator[str]:
    ports = report["ports"]
    yield f"## {_mark(passes(report))} mediaconform: {headline(report)}"
    yield from run_objections(report)
    yield from _section("Harms", [_code(text, 400) for port in ports for text in harm_sentences(port)])
    yield from _section("Risks", [_code(text, 400) for port in ports for text in risk_sentences(port)])
    only_audits = has_only_audits(report)
    if ports:
        counts = [WORDS[verdict].capitalize() for verdict in VERDICTS]
        yield _table(["Program" if only_audits else "Port", *counts], map(_totals, ports))
    if ports and not only_audits:
        yield _matrix([port for port in ports if not is_audit(port)])
    gate = [f"{_code(port['name'])}: {_code(text, 400)}" for port in ports for text in objections(port)]
    yield from _section("Also fails" if only_audits else "The gate", gate)
    notes = [f"{_code(port['name'])}: {_code(text, 400)}" for port in ports for text in remarks(port)]
    yield from _section("Notes", notes)
    if "changes" in report:
        yield f"### Changes\n\n{change_counts(report['changes'])}"
        yield from _list([_change(change) for change in report["changes"]])
    causes = [(port, cause) for port in ports for cause in port["causes"]]
    yield from _section(
        "Findings" if only_audits else "Causes", [_cause(cause, port) for port, cause in causes]
    )
    known = [
        f"{_code(port['name'])} {_code(case['id'])}: {_code(case.get('reason', ''))}"
        for port in ports
        for case in port["cases"]
        if case["verdict"] == "known-failure"
    ]
    for number, (port, cause) in enumerate(causes[:_EXPLAINED], 1):
        explanation = _fenced(plain_cause(cause, port))
        summary = f"<summary>{'Finding' if only_audits else 'Cause'} {number} in full</summary>"
        yield f"<details>{summary}\n\n{explanation}\n\n</details>"
    yield from _section("Known failures", known)


def _cause(cause: Cause, port: PortReport) -> str:
    mark = "⚠️" if cause["verdict"] == "warn" else "❌"
    title = f"{mark} {_code(port['name'])} {_code(cause_title(cause, port))}"
    if is_audit(port):
        facts = finding_of_cause(cause, port).facts
        return title + "".join(f"\n  - {name}: {_code(text, 600)}" for name, text in facts)
    rerun = (
        f". Rerun: {_code(cause['rerun'], _LONGEST_COMMAND)}"
        if 0 < len(cause.get("rerun", "")) <= _LONGEST_COMMAND
        else ""
    )
    return f"{title}, such as {_code(cause['example'])}: {_code(cause['summary'])}{rerun}"


def _totals(port: PortReport) -> list[str]:
    name = _code(f"{port['name']} {port.get('version', '')}".strip())
    part = f" ({_code(scope(port))})" if scope(port) else ""
    counts = tally(port)
    return [f"{_mark(conforms(port))} {name}{part}", *(str(counts[verdict]) for verdict in VERDICTS)]


def _matrix(ports: Sequence[PortReport]) -> str:
    rows = []
    for capability, tallies in by_capability(ports).items():
        cells = []
        for counts in tallies:
            judged = counts.total() - counts["unsupported"]
            is_excused = counts["known-failure"] + counts["warn"]
            mark = "❌" if counts["fail"] + counts["error"] else "⚠️" if is_excused else "✅"
            cells.append(f"{mark} {counts['pass']}/{judged}" if judged else "–")
        rows.append([_code(capability), *cells])
    return _table(["Capability", *(_code(port["name"]) for port in ports)], rows)


def _change(change: Change) -> str:
    return f"**{change['kind']}** {_code(change['port'])} {_code(change['id'])}: {change_move(change)}"


def _section(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield f"### {title} ({len(items)})"
        yield from _list(items)


def _list(items: Sequence[str]) -> Iterator[str]:
    rest = [f"… and {len(items) - _LISTED} more"] if len(items) > _LISTED else []
    if items:
        yield "\n".join(f"- {item}" for item in (*items[:_LISTED], *rest))


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, [":--", *["--:"] * (len(head) - 1)], *rows]
    # A table is split into cells before code spans are read, so even there a bar needs its backslash.
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _mark(good: bool) -> str:
    return "✅" if good else "❌"


def _code(text: str, limit: int = 160) -> str:
    text = clipped(text, limit) or " "
    ticks = _more_ticks_than(text)
    space = " " if "`" in text else ""
    return f"{ticks}{space}{text}{space}{ticks}"


def _fenced(text: str) -> str:
    if len(text) > _EXPLANATION_CHARACTERS:
        text = text[:_EXPLANATION_CHARACTERS] + "…"
    fence = "``" + _more_ticks_than(text)
    return f"{fence}text\n{text}\n{fence}"


def _more_ticks_than(text: str) -> str:
    return "`" + max(re.findall("`+", text), key=len, default="")
