"""A run as a case of the report: what the program did, in plain words, and what would mend it."""

import functools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mediaconform.fake_server.script import wildcard

from ..judge.harms import harms_in
from ..judge.matching import Problem
from ..reports.model import CaseReport, Observation, name_findings
from ..runner.observing import Observer
from ..runner.secrets import Secrets
from .run import Run

_NOT_PLAYED: Problem = {
    "where": "the run",
    "message": "never met its fault. The program must do the same work each time, so turn off any cache",
}
_STILL_WAITING: Problem = {
    "where": "the run",
    "message": "was not judged: the program was still waiting at the time limit",
}


def case_report(run: Run, secrets: Secrets, rerun: str, *, strict: bool) -> CaseReport:
    was_played = run.ended_at_harm or not run.simulator.unmet_injections
    problems = run.problems if was_played else [_NOT_PLAYED]
    if run.status is None and not harms_in(problems):
        problems = [*problems, _STILL_WAITING]
    case: CaseReport = {
        "id": run.id,
        "needs": [run.simulator.provider.name],
        "requirements": [problem["requirement"] for problem in problems if "requirement" in problem],
        "verdict": "error" if not was_played else "warn" if problems else "pass",
        "durationMs": round(run.duration_ms),
        "note": " ".join([*_story(run), *_mends(run)]),
    }
    name_findings(case, problems, strict=strict)
    if problems:
        case["failure"] = _observation(run, secrets, problems)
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


def _observation(run: Run, secrets: Secrets, problems: list[Problem]) -> Observation:
    said = {name: data.decode(errors="replace") for name, data in (run.outcome.output or {}).items()}
    answer: dict[str, Any] = {}
    if run.status is not None:
        answer["exitStatus"] = run.status
        answer |= {"stdout": said["stdout"]} if said["stdout"] else {}
        answer["files"] = {name: f"{len(data)} bytes" for name, data in (run.outcome.files or {}).items()}
    log = "" if run.ended_at_harm else said["stderr"]
    observer = Observer(secrets, run.simulator.holdings.origins)
    return observer.observe_parts({}, answer, [visit.exchange for visit in run.visits], log, problems)
