"""The five harms of specs/harms.md, by name. A finding is a harm where it is proven, and otherwise a risk."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .matching import Harm, Problem


class HarmRule(NamedTuple):
    rule: str
    words: str  # completes "The client …"
    risk_words: str


HARMS: Mapping[Harm, HarmRule] = {
    "second-charge": HarmRule("HARM-1", "pays twice for one call", "may pay twice for one call"),
    "leaked-key": HarmRule("HARM-2", "lets a key go where it must not", "may give its key to a stranger"),
    "false-success": HarmRule("HARM-3", "reports a success that is not one", "may report a false success"),
    "lost-result": HarmRule("HARM-4", "loses work that was paid for", "may lose work that was paid for"),
    "runaway": HarmRule("HARM-5", "keeps going when it should stop or wait", "may keep going for too long"),
}


def harm(name: Harm, where: str, message: str) -> Problem:
    return {"where": where, "message": message, "requirement": HARMS[name].rule, "harm": name}


def risk(name: Harm, where: str, message: str) -> Problem:
    return {"where": where, "message": message, "requirement": HARMS[name].rule, "risk": name}


def name_of(problem: Problem) -> Harm | None:
    return problem.get("harm") or problem.get("risk")


def first_of_each(findings: Iterable[Problem]) -> list[Problem]:
    """Worst first. A harm takes the place of a risk of the same name."""
    harms_first = sorted(findings, key=lambda finding: "risk" in finding)
    first = {name_of(finding): finding for finding in reversed(harms_first)}
    return [first[name] for name in HARMS if name in first]


def harms_in(problems: Iterable[Problem], *, strict: bool = False) -> list[Harm]:
    """Worst first. With `strict`, a risk is a harm."""
    shown = {name_of(problem) if strict else problem.get("harm") for problem in problems}
    return [name for name in HARMS if name in shown]


def risks_in(problems: Iterable[Problem]) -> list[Harm]:
    shown = {problem.get("risk") for problem in problems}
    return [name for name in HARMS if name in shown]
