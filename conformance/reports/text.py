"""One failure as lines of text, and the escaping that every format uses. click drops the colour in a pipe."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from click import style, unstyle

from mediaconform.specs.requirements import requirements

from ..judge.matching import Problem
from .model import (
    CaseReport,
    Cause,
    Observation,
)

COLOURS = {
    "pass": "green",
    "fail": "red",
    "error": "magenta",
    "warn": "yellow",
    "known-failure": "yellow",
    "unsupported": None,
}
WORDS = {
    "pass": "passed",
    "fail": "failed",
    "error": "in error",
    "warn": "with a warning",
    "known-failure": "known to fail",
    "unsupported": "unsupported",
}
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# GitHub obeys "::" at the start of a line of its log, and "##[" anywhere in one, as Azure does "##vso[".
_CI_COMMAND = re.compile(r"^(\s*):(?=:)|#(?=#(?:vso)?\[)")
_ROUTINE_HEADERS = {"host", "accept-language", "connection", "content-length", "sec-fetch-mode"}
_SHOWN_LOG_LINES = 30
_SHOWN_EXCHANGES = 12
_SHOWN_OF_A_CHOICE = 600  # characters of -k options. The reports have a longer command whole


def visible(text: str) -> str:
    """One line that XML and UTF-8 can hold, with what cannot be seen spelt out."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable(text: str) -> str:
    """Text from a port stays text: it cannot move the cursor, start a line of its own, or command a CI."""
    return _CI_COMMAND.sub(lambda found: f"{found[1] or ''}\\x{ord(found[0][-1]):x}", visible(text))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def first_problem(case: CaseReport, rule: str = "") -> str:
    """A failure in one line, led by the rule that it breaks."""
    if "failure" not in case or not case["failure"]["problems"]:
        return "no detail was recorded"
    problem = case["failure"]["problems"][0]
    rule = rule or problem.get("requirement") or next(iter(case["requirements"]), "")
    return f"{rule}{': ' if rule else ''}{problem['where']} {problem['message']}"


def rules_of(case: CaseReport) -> list[str]:
    """Those that every case checks come first, if it broke any."""
    problems = case["failure"]["problems"] if "failure" in case else []
    always = [problem["requirement"] for problem in problems if "requirement" in problem]
    return list(dict.fromkeys([*always, *case["requirements"]]))


def plain_failure(case: CaseReport, port_name: str) -> str:
    return unstyle("\n".join(failure_lines(case, port_name))).rstrip()


def failure_lines(case: CaseReport, port_name: str) -> Iterator[str]:
    """All that a person needs to fix one failure."""
    label = style(case["verdict"].upper(), fg=COLOURS[case["verdict"]], bold=True)
    if "failure" not in case:  # another tool's report may have verdicts alone
        yield f"{label} " + printable(f"{case['id']} ({port_name})")
        return
    failure = case["failure"]
    call = f", call {failure['call'] + 1}" if failure["call"] else ""
    context = printable(f"({port_name}, {failure['face']} face{call})")
    yield f"{label} {style(printable(case['id']), bold=True)} {context}"
    for id in rules_of(case):
        yield from rule_lines(id)
    if "note" in case:
        yield from wrapped(f"Note: {case['note']}")
    yield ""
    yield from problem_lines(failure["problems"])
    yield ""
    yield from observation_lines(failure)
    if "rerun" in case:
        yield f"  {style('Rerun', bold=True)}  {printable(case['rerun'])}"
    yield ""


def rule_lines(id: str) -> list[str]:
    known = requirements().get(id)
    return wrapped(f"{id} ({known.document}): {known.text}" if known else id)


def problem_lines(problems: Sequence[Problem]) -> Iterator[str]:
    for problem in problems:
        yield "  " + style(printable(problem["where"]), bold=True) + " " + printable(problem["message"])
        if "expected" in problem:
            yield "    expected " + style(printable(problem["expected"]), fg="green")
            yield "    actual   " + style(printable(problem.get("actual", "")), fg="red")


def observation_lines(observation: Observation) -> Iterator[str]:
    for title, values in (("Given", observation.get("sent")), ("Answer", observation.get("answer"))):
        if shown := {key: value for key, value in (values or {}).items() if value not in ({}, [])}:
            yield style(f"  {title}", bold=True)
            for key, value in shown.items():
                yield "    " + clipped(f"{key}: {json.dumps(value, ensure_ascii=False)}", 1200)
    trace = observation["trace"]
    yield style("  Wire", bold=True) + ("" if trace else "   nothing was sent")
    for exchange in trace[:_SHOWN_EXCHANGES]:
        yield from _exchange_lines(exchange, by_host=observation["face"] == "command")
    if len(trace) > _SHOWN_EXCHANGES:
        more = len(trace) - _SHOWN_EXCHANGES + sum(exchange.get("leftOutBefore", 0) for exchange in trace)
        yield f"    … and {more} more"
    if log := observation["stderr"].rstrip():
        yield style("  Stderr", bold=True)
        yield from (f"    | {clipped(line)}" for line in log.split("\n")[-_SHOWN_LOG_LINES:])


def _exchange_lines(exchange: dict[str, Any], *, by_host: bool) -> Iterator[str]:
    margin = " " * 16
    hosts = [value for name, value in exchange["headers"] if by_host and name.lower() == "host"]
    origin = hosts[0] if hosts else f"{{{exchange['origin']}}}"
    line = clipped(f"{exchange['method']} {origin}{exchange['path']}")
    yield f"  {exchange['atMs']:>8.0f} ms > {line}" + (
        " (a library's resend)" if "resend" in exchange else ""
    )
    headers = [
        f"{name}: {value}" for name, value in exchange["headers"] if name.lower() not in _ROUTINE_HEADERS
    ]
    yield from (
        margin + style(clipped(text), dim=True) for text in ("; ".join(headers), exchange["body"]) if text
    )
    reply_headers = "".join(f" [{name}: {value}]" for name, value in exchange.get("replyHeaders", ()))
    yield f"{margin[2:]}< " + clipped(
        f"{exchange['reply']}{reply_headers} {exchange.get('replyBody', '')}".rstrip()
    )


def rerun_lines(cause: Cause, example: CaseReport) -> Iterator[str]:
    if len(cause.get("rerun", "")) > len(example.get("rerun", "")) + _SHOWN_OF_A_CHOICE:
        yield f"  {style('Rerun', bold=True)} the example: {printable(example['rerun'])}"
    elif "rerun" in cause:
        yield f"  {style('Rerun', bold=True)}   {printable(cause['rerun'])}"


def wrapped(text: str, indent: int = 4) -> list[str]:
    lines = textwrap.wrap(
        visible(text), 110, initial_indent="  ", subsequent_indent=" " * indent, break_on_hyphens=False
    )
    return [printable(line) for line in lines]


def clipped(text: str, limit: int = 400) -> str:
    return printable(text if len(text) <= limit else text[:limit] + "…")
