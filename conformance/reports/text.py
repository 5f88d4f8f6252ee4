"""A report as lines for a terminal. click drops their colour in a pipe."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from click import style

from mediaconform.specs.requirements import requirements

from .model import VERDICTS, CaseReport, Observation, PortReport, conforms, tally

_COLOURS = {
    "pass": "green",
    "fail": "red",
    "error": "magenta",
    "known-failure": "yellow",
    "unsupported": None,
}
_WORDS = {
    "pass": "passed",
    "fail": "failed",
    "error": "in error",
    "known-failure": "known to fail",
    "unsupported": "unsupported",
}
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ROUTINE_HEADERS = {"host", "accept-language", "connection", "content-length", "sec-fetch-mode"}
_SHOWN_LOG_LINES = 30
_SHOWN_EXCHANGES = 12


def printable(text: str) -> str:
    """Text from a port stays text: it cannot move the cursor, or start a line of its own."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def failure_lines(case: CaseReport, port_name: str) -> Iterator[str]:
    """All that a person needs to fix one failure."""
    failure = case["failure"]
    label = style(case["verdict"].upper(), fg=_COLOURS[case["verdict"]], bold=True)
    call = f", call {failure['call'] + 1}" if failure["call"] else ""
    context = printable(f"({port_name}, {failure['face']} face{call})")
    yield f"{label} {style(printable(case['id']), bold=True)} {context}"
    always = [problem["requirement"] for problem in failure["problems"] if "requirement" in problem]
    for id in dict.fromkeys([*always, *case["requirements"]]):
        known = requirements().get(id)
        yield from _wrapped(f"{id} ({known.document}): {known.text}" if known else id)
    if "note" in case:
        yield from _wrapped(f"Note: {case['note']}")
    yield ""
    for problem in failure["problems"]:
        yield "  " + style(printable(problem["where"]), bold=True) + " " + printable(problem["message"])
        if "expected" in problem:
            yield "    expected " + style(printable(problem["expected"]), fg="green")
            yield "    actual   " + style(printable(problem.get("actual", "")), fg="red")
    yield ""
    yield from observation_lines(failure)
    if "rerun" in case:
        yield f"  {style('Rerun', bold=True)}  {printable(case['rerun'])}"
    yield ""


def observation_lines(observation: Observation) -> Iterator[str]:
    for title, values in (("Given", observation.get("sent")), ("Answer", observation.get("answer"))):
        if shown := {key: value for key, value in (values or {}).items() if value not in ({}, [])}:
            yield style(f"  {title}", bold=True)
            for key, value in shown.items():
                yield f"    {printable(key)}: {_clipped(json.dumps(value, ensure_ascii=False), 1200)}"
    trace = observation["trace"]
    yield style("  Wire", bold=True) + ("" if trace else "   nothing was sent")
    for exchange in trace[:_SHOWN_EXCHANGES]:
        yield from _exchange_lines(exchange)
    if len(trace) > _SHOWN_EXCHANGES:
        yield "    … and more"
    if log := observation["stderr"].rstrip():
        yield style("  Stderr", bold=True)
        yield from (f"    | {_clipped(line)}" for line in log.split("\n")[-_SHOWN_LOG_LINES:])


def _exchange_lines(exchange: dict[str, Any]) -> Iterator[str]:
    margin = " " * 16
    line = _clipped(f"{exchange['method']} {{{exchange['origin']}}}{exchange['path']}")
    yield f"  {exchange['atMs']:>8.0f} ms > {line}" + (
        " (a library's resend)" if "resend" in exchange else ""
    )
    headers = [
        f"{name}: {value}" for name, value in exchange["headers"] if name.lower() not in _ROUTINE_HEADERS
    ]
    yield from (
        margin + style(_clipped(text), dim=True) for text in ("; ".join(headers), exchange["body"]) if text
    )
    reply_headers = "".join(f" [{name}: {value}]" for name, value in exchange.get("replyHeaders", ()))
    yield f"{margin[2:]}< " + _clipped(
        f"{exchange['reply']}{reply_headers} {exchange.get('replyBody', '')}".rstrip()
    )


def summary_line(port: PortReport) -> str:
    counts = tally(port)
    parts = [
        style(f"{counts[verdict]} {_WORDS[verdict]}", fg=_COLOURS[verdict] if counts[verdict] else None)
        for verdict in VERDICTS
        if counts[verdict] or verdict in ("pass", "fail")
    ]
    name = style(printable(f"{port['name']} {port.get('version', '')}".strip()), bold=True)
    took = f" in {port['durationMs'] / 1000:.1f} s" if "durationMs" in port else ""
    judged_nothing = not conforms(port) and not counts["fail"] + counts["error"]
    remark = ". No case was judged, so it does not conform" if judged_nothing else ""
    return f"{name} ({printable(', '.join(port['capabilities']))}): {', '.join(parts)}{took}{remark}"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(printable(text), 110, initial_indent="  ", subsequent_indent="    ")


def _clipped(text: str, limit: int = 400) -> str:
    return printable(text if len(text) <= limit else text[:limit] + "…")
