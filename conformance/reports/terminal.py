"""A whole report for a terminal: the harms, each cause once, and the verdict last, where it stays in view."""

from collections import Counter
from collections.abc import Iterator, Sequence

from click import style, unstyle

from ..judge.harms import HARMS, name_of
from .causes import example_of
from .model import (
    VERDICTS,
    CaseReport,
    Cause,
    Change,
    PortReport,
    Report,
    objections,
    run_objections,
    scope,
    tally,
)
from .text import COLOURS, WORDS, failure_lines, observation_lines, printable, problem_lines, rule_lines

_CAUSES_WITH_THEIR_WIRE = 3
_PROBLEMS_OF_AN_EXAMPLE = 3


def report_lines(report: Report, *, verbose: bool = False) -> Iterator[str]:
    for port in report["ports"]:
        yield from (style(printable(sentence), fg="red", bold=True) for sentence in harm_sentences(port))
        yield from (style(printable(sentence), fg="yellow") for sentence in risk_sentences(port))
    if any(port["harms"] or port["risks"] for port in report["ports"]):
        yield ""
    for port in report["ports"]:
        yield from _port_lines(port, verbose)
    if "changes" in report:
        for change in report["changes"]:
            yield printable(f"{change['kind']}: {change['id']} ({change['port']}, {change_move(change)})")
        yield change_counts(report["changes"]) + "\n"
    for port in report["ports"]:
        yield summary_line(port)
        yield from ("  " + style(printable(sentence), fg="red") for sentence in objections(port))
    yield from run_objections(report)


def harm_sentences(port: PortReport) -> Iterator[str]:
    for harm in port["harms"]:
        cases = [case for case in port["cases"] if harm in case.get("harms", ())]
        yield f"{port['name']} {HARMS[harm].words} ({harm}: {_counted(cases)})."


def risk_sentences(port: PortReport) -> Iterator[str]:
    for risk in port["risks"]:
        cases = [case for case in port["cases"] if risk in case.get("risks", ())]
        yield f"{port['name']} {HARMS[risk].risk_words} (a risk of {risk}: {_counted(cases)})."


def _counted(cases: Sequence[CaseReport]) -> str:
    known = sum(case["verdict"] == "known-failure" for case in cases)
    return _cases(len(cases)) + (
        f", {'all' if known == len(cases) else known} in the baseline" if known else ""
    )


def cause_title(cause: Cause) -> str:
    kind = f"a risk of {cause['risk']}" if "risk" in cause else cause.get("harm", cause["level"])
    return f"{cause['requirement'] or 'No rule'} ({kind}), {_cases(len(cause['cases']))}"


def plain_cause(cause: Cause, port: PortReport) -> str:
    return unstyle("\n".join(_cause_lines(cause, port, with_wire=True))).rstrip()


def _cases(count: int) -> str:
    return f"{count} case" + ("" if count == 1 else "s")


def _port_lines(port: PortReport, verbose: bool) -> Iterator[str]:
    left_out = False
    for number, cause in enumerate(port["causes"]):
        with_wire = not verbose and number < _CAUSES_WITH_THEIR_WIRE and cause["verdict"] == "fail"
        yield from _cause_lines(cause, port, with_wire=with_wire)
        left_out |= len(cause["cases"]) > 1 or not with_wire
    if verbose:
        for case in port["cases"]:
            if case["verdict"] in ("fail", "error", "warn"):
                yield from failure_lines(case, port["name"])
    elif left_out:
        yield "Add --verbose to see every case in full, or choose one with -k.\n"


def _cause_lines(cause: Cause, port: PortReport, *, with_wire: bool) -> Iterator[str]:
    example = example_of(cause, port)
    verdict = "error" if example["verdict"] == "error" else cause["verdict"]
    label = style(verdict.upper(), fg=COLOURS[verdict], bold=True)
    yield f"{label} {style(printable(cause_title(cause)), bold=True)} {printable('in ' + port['name'])}"
    yield from rule_lines(cause["requirement"])
    failure = example.get("failure")
    call = f", call {failure['call'] + 1}" if failure and failure["call"] else ""
    context = f" ({failure['face']} face{call})" if failure and failure["face"] != "command" else ""
    yield f"  {style('Example', bold=True)}  {printable(example['id'])}{context}"
    if "note" in example:
        yield f"    {printable(example['note'])}"
    if failure:
        named = cause.get("harm", cause.get("risk"))
        problems = sorted(failure["problems"], key=lambda problem: name_of(problem) != named)
        yield from problem_lines(problems if with_wire else problems[:_PROBLEMS_OF_AN_EXAMPLE])
    if failure and with_wire:
        yield from observation_lines(failure)
    if "rerun" in cause:
        yield f"  {style('Rerun', bold=True)}  {printable(cause['rerun'])}"
    yield ""


def summary_line(port: PortReport) -> str:
    counts = tally(port)
    parts = [
        style(f"{counts[verdict]} {WORDS[verdict]}", fg=COLOURS[verdict] if counts[verdict] else None)
        for verdict in VERDICTS
        if counts[verdict] or verdict in ("pass", "fail")
    ]
    name = style(printable(f"{port['name']} {port.get('version', '')}".strip()), bold=True)
    took = f" in {port['durationMs'] / 1000:.1f} s" if "durationMs" in port else ""
    part = f" [{printable(scope(port))}]" if scope(port) else ""
    return f"{name} ({printable(', '.join(port['capabilities']))}): {', '.join(parts)}{took}{part}"


def change_counts(changes: Sequence[Change]) -> str:
    counts = Counter(change["kind"] for change in changes)
    listed = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    return f"Since the earlier run: {listed or 'no verdict has changed'}."


def change_move(change: Change) -> str:
    return f"{change['before'] or 'not run'} → {change['after'] or 'not run'}"
