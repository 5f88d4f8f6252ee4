"""A run as a case of the report: what the program did, in plain words, and what would mend it."""

import functools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mediaconform.conformance.judge.harms import harms_in
from mediaconform.conformance.judge.matching import Problem
from mediaconform.conformance.reports.model import CaseReport, Observation, name_findings
from mediaconform.conformance.runner.observing import Observer
from mediaconform.fake_server.script import wildcard

from .run import Run

_NOT_PLAYED: Problem = {
    "where": "the run",
    "message": "never met its fault. The program must do the same work each time",
}
_STILL_WAITING: Problem = {
    "where": "the run",
    "message": "was not judged: the program was still waiting at the time limit",
}


def case_report(run: Run, providers: list[str], rerun: str, *, strict: bool) -> CaseReport:
    problems, is_an_error = run.problems, True
    if run.command.excess:
        problems = [
            *problems,
            {"where": "the run", "message": f"was not judged: the program {run.command.excess}"},
        ]
    elif run.simulator.unmet_injections and not run.ended_at_harm:
        problems = [_NOT_PLAYED]
    else:
        is_an_error = False
        problems = [*problems, _STILL_WAITING] if run.status is None and not harms_in(problems) else problems
    case: CaseReport = {
        "id": run.id,
        "needs": providers,
        "requirements": [problem["requirement"] for problem in problems if "requirement" in problem],
        "verdict": "error" if is_an_error else "warn" if problems else "pass",
        "durationMs": round(run.duration_ms),
        "note": " ".join([*_story(run), *_mends(run)]),
    }
    name_findings(case, problems, strict=strict)
    if problems:
        case["failure"] = _observation(run, problems)
        case["rerun"] = rerun
    return case


def _story(run: Run) -> Iterator[str]:
    yield run.injection.words if run.injection else "Nothing went wrong at the provider."
    starts = sum(visit.step == "start" for visit in run.visits)
    billings = [visit.job.billing for visit in run.visits if visit.started_job and visit.job]
    charges = _counted(billings.count("billed"), "charge")
    if unknown := billings.count("unknown"):
        charges += f" and perhaps {unknown} more"
    if run.status is not None:
        ending = f"exited with status {run.status}"
    else:
        ending = "was stopped at the harm" if run.ended_at_harm else "was still going at the time limit"
    yield f"The program sent {_counted(starts, 'start')}, ran up {charges}, and {ending}."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _mends(run: Run) -> Iterator[str]:
    """An SDK is known by its User-Agent."""
    agents = [agent for visit in run.visits for agent in visit.exchange.header_values("User-Agent")]
    for sdk in _known_sdks():
        if any(map(wildcard(sdk["userAgent"]).fullmatch, agents)):
            for harm in harms_in(run.problems, strict=True):
                for mend in sdk["mends"]:
                    if mend["harm"] == harm and any(
                        wildcard(each).fullmatch(run.id) for each in mend["runs"]
                    ):
                        yield f"With {sdk['name']}: {mend['advice']}"
            return


@functools.cache
def _known_sdks() -> Sequence[Any]:
    sdks: Sequence[Any] = json.loads((Path(__file__).parent / "sdks.json").read_bytes())
    return sdks


def _observation(run: Run, problems: list[Problem]) -> Observation:
    said = {name: (run.outcome.output or {})[name].decode(errors="replace") for name in ("stdout", "stderr")}
    answer: dict[str, Any] = {}
    if run.status is not None:
        answer["exitStatus"] = run.status
        answer |= {"stdout": said["stdout"]} if said["stdout"] else {}
        answer["files"] = {name: f"{size} bytes" for name, size in run.command.file_sizes.items()}
    log = "" if run.ended_at_harm else said["stderr"]
    observer = Observer(run.secrets, run.world.origins)
    return observer.observe_parts({}, answer, [visit.exchange for visit in run.visits], log, problems)
