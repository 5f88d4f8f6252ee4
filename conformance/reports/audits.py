"""An audit's findings in the words of an application's developer. Every format shows these."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from click import style

from ..judge.harms import HARMS, name_of
from ..judge.matching import Harm, Problem
from .model import CaseReport, Cause, Moment, PortReport, example_of
from .text import COLOURS, counted, observation_lines, printable, rerun_lines, wrapped

_CHARGES = {"billed": "charged", "unknown": "may be charged"}
_SUBJECTS = {"the call": "the program", "the run": "this run"}


class Finding(NamedTuple):
    label: str  # HARM, RISK, NOT JUDGED or ERROR
    title: str
    facts: list[tuple[str, str]]  # when, what, cost and change, each with its heading
    timeline: list[Moment]


def finding_of_cause(cause: Cause, port: PortReport) -> Finding:
    finding = finding_of_case(example_of(cause, port), cause.get("harm", cause.get("risk")))
    return finding._replace(
        title=f"{finding.title}, in {len(cause['cases'])} of {counted(len(port['cases']), 'run')}"
    )


def finding_of_case(case: CaseReport, named: Harm | None = None) -> Finding:
    """For a cause, it is led by the named harm or risk, and leaves the other risks to their own causes."""
    problems = case["failure"]["problems"] if "failure" in case else []
    if named:
        problems = [each for each in problems if name_of(each) == named or "harm" in each]
    named = named or next(iter([*case.get("harms", ()), *case.get("risks", ())]), None)
    problems = sorted(problems, key=lambda problem: name_of(problem) != named)
    if named is None:
        label, title = (
            ("ERROR", "The run went wrong")
            if case["verdict"] == "error"
            else ("NOT JUDGED", "It never ended")
        )
    elif named in case.get("harms", ()):
        label, title = "HARM", f"It {HARMS[named].words} ({named})"
    else:
        label, title = "RISK", f"It {HARMS[named].risk_words} ({named})"
    what = " ".join(map(sentence_of, problems))
    if not (story := case.get("story")):  # an older report has all of it in the note
        return Finding(label, title, [("When", case.get("note", "")), ("What", what)], [])
    advice = [each for problem in problems for each in story["advice"].get(name_of(problem) or "", ())]
    facts = {
        "When": story["when"],
        "What": what if "still waiting" in what else f"{what} {story['ending']}",
        "Cost": story["cost"],
        "Change": " ".join(advice),
    }
    return Finding(
        label, title, [(name, text.strip()) for name, text in facts.items() if text], story["timeline"]
    )


def sentence_of(problem: Problem) -> str:
    """Requests count from 1, as on the timeline."""
    subject = re.sub(r"^requests\[(\d+)\]", lambda found: f"request {int(found[1]) + 1}", problem["where"])
    subject = _SUBJECTS.get(subject, subject)
    if subject.partition(" ")[0] in ("the", "this", "request"):  # and not a file's own name
        subject = subject[0].upper() + subject[1:]
    return f"{subject} {problem['message']}."


def moment_cells(moment: Moment) -> tuple[str, str, str, str]:
    """Its time, its requests' numbers, what happened, and any charge."""
    first, last = moment["requests"]
    numbers = str(first) if first == last else f"{first}-{last}"
    return (
        f"{moment['atMs'] / 1000:.1f} s",
        numbers,
        moment["text"],
        _CHARGES.get(moment.get("charge", ""), ""),
    )


def cause_lines(cause: Cause, port: PortReport) -> Iterator[str]:
    example = example_of(cause, port)
    yield from _finding_lines(finding_of_cause(cause, port), example)
    if example["verdict"] == "error" and "failure" in example:  # what it printed is then the best clue
        yield from observation_lines(example["failure"])
    yield from rerun_lines(cause, example)
    yield ""


def case_lines(case: CaseReport) -> Iterator[str]:
    """One run in full, with its raw wire."""
    finding = finding_of_case(case)
    yield from _finding_lines(finding._replace(title=f"{finding.title}, in the run {case['id']}"), case)
    if "failure" in case:
        yield from observation_lines(case["failure"])
    if "rerun" in case:
        yield f"  {style('Rerun', bold=True)}   {printable(case['rerun'])}"
    yield ""


def _finding_lines(finding: Finding, case: CaseReport) -> Iterator[str]:
    colour = COLOURS["warn" if finding.label == "RISK" else case["verdict"]]
    yield f"{style(finding.label, fg=colour, bold=True)} {style(printable(finding.title), bold=True)}"
    for name, text in finding.facts:
        yield from wrapped(f"{name:<8}{text}", indent=10)
        for time, numbers, what, charge in map(moment_cells, finding.timeline if name == "Cost" else ()):
            yield f"{time:>17} {numbers:>7}  {printable(what)}" + (
                style(f"  [{charge}]", bold=True) if charge else ""
            )
