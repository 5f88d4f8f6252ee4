"""A run as a case of the report: what the program did, in plain words, and what would mend it."""

from typing import Any

from mediaconform.conformance.judge.matching import Problem
from mediaconform.conformance.reports.model import CaseReport, Observation, Story, name_findings
from mediaconform.conformance.reports.text import counted
from mediaconform.conformance.runner.observing import Observer

from .advice import advice_for
from .run import Run
from .timeline import timeline_of

_NOT_PLAYED: Problem = {
    "where": "the run",
    "message": "never met its fault. The program must do the same work each time",
}


def case_report(run: Run, providers: list[str], rerun: str, *, strict: bool) -> CaseReport:
    problems, is_an_error = run.problems, True
    if run.program.excess:
        problems = [
            *problems,
            {"where": "the run", "message": f"was not judged: the program {run.program.excess}"},
        ]
    elif not (run.has_met_its_fault or run.ended_at_harm):
        problems = [_NOT_PLAYED]
    else:
        is_an_error = False
        if run.is_undecided:
            message = f"was not judged: the program was still waiting {when_it_was_stopped(run)}"
            problems = [*problems, {"where": "the run", "message": message}]
    case: CaseReport = {
        "id": run.id,
        "needs": providers,
        "requirements": [problem["requirement"] for problem in problems if "requirement" in problem],
        "verdict": "error" if is_an_error else "warn" if problems else "pass",
        "durationMs": round(run.duration_ms),
    }
    story = _story(run)
    advice = [sentence for each in story["advice"].values() for sentence in each]
    case["note"] = " ".join([story["when"], story["cost"], story["ending"], *advice])
    name_findings(case, problems, strict=strict)
    if problems:
        case["failure"], case["story"], case["rerun"] = _observation(run, problems), story, rerun
    return case


def _story(run: Run) -> Story:
    starts = sum(visit.step == "start" for visit in run.visits)
    billings = [visit.job.billing for visit in run.visits if visit.started_job and visit.job]
    charges = counted(billings.count("billed"), "charge")
    if unknown := billings.count("unknown"):
        charges += f" and perhaps {unknown} more"
    if run.ending:
        ending = f"It {run.ending.words}."
    else:
        ending = (
            "We stopped it there." if run.ended_at_harm else f"It was still going {when_it_was_stopped(run)}."
        )
    return {
        "when": run.program.trouble.words,
        "ending": ending,
        "cost": f"The program sent {counted(starts, 'start')}, and ran up {charges}.",
        "timeline": timeline_of(run.visits),
        "advice": advice_for(run),
    }


def when_it_was_stopped(run: Run) -> str:
    if run.world.speed == 1:
        return f"at the time limit ({run.why_no_longer})" if run.why_no_longer else "at the time limit"
    minutes = (run.program.ended_ms - run.visits[0].exchange.at_ms) / 60_000
    return "after an hour of its time" if minutes >= 60 else "after some minutes of its time"


def _observation(run: Run, problems: list[Problem]) -> Observation:
    said = run.said()
    log = said.pop("stderr", run.outcome.log)
    answer: dict[str, Any] = {}
    if run.ending:
        answer = {} if run.ending.status is None else {"exitStatus": run.ending.status}
        answer |= {name: text for name, text in said.items() if text}
        answer["files"] = {name: f"{size} bytes" for name, size in run.program.file_sizes.items()}
    observer, exchanges = Observer(run.secrets, places={}), [visit.exchange for visit in run.visits]
    return observer.observe_parts({}, answer, exchanges, "" if run.ended_at_harm else log, problems)
