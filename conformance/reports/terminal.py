"""A whole report for a terminal: the harms, each cause once, and the verdict last, where it stays in view."""

from collections import Counter
from collections.abc import Iterator, Sequence

from click import style, unstyle

from mediaconform.specs.capabilities import NEEDS

from ..judge.harms import HARMS, name_of
from . import audits
from .model import (
    UNJUDGED_TRIAL,
    VERDICTS,
    CaseReport,
    Cause,
    Change,
    PortReport,
    Report,
    example_of,
    is_audit,
    objections,
    run_objections,
    scope,
    tally,
)
from .text import (
    COLOURS,
    WORDS,
    counted,
    failure_lines,
    observation_lines,
    printable,
    problem_lines,
    rerun_lines,
    rule_lines,
)

_CAUSES_WITH_THEIR_WIRE = 3
_PROBLEMS_OF_AN_EXAMPLE = 3
_NAMED_WARNINGS = 8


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
        yield from ("  " + printable(sentence) for sentence in [*_warning_sentences(port), *remarks(port)])
    yield from run_objections(report)


def harm_sentences(port: PortReport) -> Iterator[str]:
    for harm in port["harms"]:
        cases = [case for case in port["cases"] if harm in case.get("harms", ())]
        yield f"{port['name']} {HARMS[harm].words} ({harm}: {_counted(cases, port)})."


def risk_sentences(port: PortReport) -> Iterator[str]:
    for risk in port["risks"]:
        cases = [case for case in port["cases"] if risk in case.get("risks", ())]
        yield f"{port['name']} {HARMS[risk].risk_words} (a risk of {risk}: {_counted(cases, port)})."


def remarks(port: PortReport) -> list[str]:
    """What a pass does not cover. Every format shows these same sentences."""
    unsupported = [case for case in port["cases"] if case["verdict"] == "unsupported"]
    lacking = {name for case in unsupported for name in case["needs"]} - set(port["capabilities"])
    names = ", ".join(name for name in dict.fromkeys([*NEEDS, *sorted(lacking)]) if name in lacking)
    not_judged = [f"Not judged, as it does not declare them: {names}."] if lacking else []
    problems = (problem for case in port["cases"] for problem in case.get("failure", {}).get("problems", ()))
    if trials := sum(problem["where"] == UNJUDGED_TRIAL for problem in problems):
        not_judged.append(
            f"Not judged, as the call ended before it met its fault: {counted(trials, 'trial')}."
        )
    return [*not_judged, *port.get("notes", ())]


def _warning_sentences(port: PortReport) -> Iterator[str]:
    """An audit's warnings are its risks, which are told in full."""
    causes = [] if is_audit(port) else port["causes"]
    warning = [
        cause
        for cause in causes
        if cause["verdict"] == "warn" and not cause["summary"].startswith(UNJUDGED_TRIAL)
    ]
    named = [
        f"{cause['requirement'] or 'no rule'} ({len(cause['cases'])})" for cause in warning[:_NAMED_WARNINGS]
    ]
    if warning:
        more = f" and {len(warning) - len(named)} more" if len(warning) > len(named) else ""
        yield f"Warnings, which --verbose shows and --strict fails: {', '.join(named)}{more}."


def _counted(cases: Sequence[CaseReport], port: PortReport) -> str:
    known = sum(case["verdict"] == "known-failure" for case in cases)
    excused = f", {'all' if known == len(cases) else known} in the baseline" if known else ""
    return counted(len(cases), "run" if is_audit(port) else "case") + excused


def cause_title(cause: Cause, port: PortReport) -> str:
    if is_audit(port):
        return audits.finding_of_cause(cause, port).title
    kind = f"a risk of {cause['risk']}" if "risk" in cause else cause.get("harm", cause["level"])
    more = f", and {len(cause['warnings'])} more with a warning" if "warnings" in cause else ""
    return f"{cause['requirement'] or 'No rule'} ({kind}), {counted(len(cause['cases']), 'case')}{more}"


def plain_cause(cause: Cause, port: PortReport) -> str:
    return unstyle("\n".join(_cause_lines(cause, port, with_wire=True))).rstrip()


def plain_case(case: CaseReport, port: PortReport) -> str:
    return unstyle("\n".join(_case_lines(case, port))).rstrip()


def _case_lines(case: CaseReport, port: PortReport) -> Iterator[str]:
    return audits.case_lines(case) if is_audit(port) else failure_lines(case, port["name"])


def _port_lines(port: PortReport, verbose: bool) -> Iterator[str]:
    shown = [cause for cause in port["causes"] if verbose or is_audit(port) or cause["verdict"] == "fail"]
    for number, cause in enumerate(shown):
        yield from _cause_lines(cause, port, with_wire=not verbose and number < _CAUSES_WITH_THEIR_WIRE)
    if verbose:
        for case in port["cases"]:
            if case["verdict"] in ("fail", "error", "warn"):
                yield from _case_lines(case, port)
    elif shown and is_audit(port):
        yield "Add --verbose to see each run's requests and output.\n"
    elif len(shown) > _CAUSES_WITH_THEIR_WIRE or any(len(cause["cases"]) > 1 for cause in shown):
        yield "Add --verbose to see every case in full, or choose one with -k.\n"


def _cause_lines(cause: Cause, port: PortReport, *, with_wire: bool) -> Iterator[str]:
    if is_audit(port):
        yield from audits.cause_lines(cause, port)
        return
    example = example_of(cause, port)
    verdict = "error" if example["verdict"] == "error" else cause["verdict"]
    label = style(verdict.upper(), fg=COLOURS[verdict], bold=True)
    yield f"{label} {style(printable(cause_title(cause, port)), bold=True)} {printable('in ' + port['name'])}"
    yield from rule_lines(cause["requirement"])
    failure = example.get("failure")
    call = f", call {failure['call'] + 1}" if failure and failure["call"] else ""
    context = f" ({failure['face']} face{call})" if failure else ""
    yield f"  {style('Example', bold=True)}  {printable(example['id'])}{context}"
    if "note" in example:
        yield f"    {printable(example['note'])}"
    if failure:
        named = cause.get("harm", cause.get("risk"))
        problems = sorted(
            failure["problems"],
            key=lambda each: (
                name_of(each) != named,
                f"{each['where']} {each['message']}" != cause["summary"],
            ),
        )
        yield from problem_lines(problems if with_wire else problems[:_PROBLEMS_OF_AN_EXAMPLE])
    if failure and with_wire:
        yield from observation_lines(failure)
    yield from rerun_lines(cause, example)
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
