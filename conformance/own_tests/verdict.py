"""The verdict for people's own tests, over the control API or in the pytest fixture."""

import base64
from collections.abc import Mapping
from typing import Any, TypedDict

from mediaconform.fake_server.simulation.simulator import Simulator
from mediaconform.specs import schema

from ..judge.harms import harms_in, risks_in
from ..judge.matching import Harm, Problem
from ..trials.subject import Outcome, Terms
from ..trials.trial import findings_in


class Verdict(TypedDict):
    passed: bool
    harms: list[Harm]
    risks: list[Harm]
    problems: list[Problem]
    charges: int


def verdict_on(
    simulator: Simulator,
    *,
    starts: int = 1,
    succeeded: bool | None = None,
    output: str | None = None,
    files: Mapping[str, bytes] | None = None,
    strict: bool = False,
) -> Verdict:
    """What the caller does not tell of the client's end is not judged. A test that tried nothing does not pass."""
    said = None if output is None else {"the output": output.encode(errors="replace")}
    terms = Terms(starts=starts, files=int(files is not None))
    problems = findings_in(simulator.visits, terms, Outcome(succeeded, said, files=files or {}))
    if not simulator.journal:
        problems.append(
            {"where": "the client", "message": "sent no request. Make it after the variables are set"}
        )
    if simulator.record.has_forgotten:
        problems.append(
            {"where": "the client", "message": "sent more than can be judged at once. Reset between tests"}
        )
    problems += (
        {"where": f"the fault {each}", "message": "was never met"} for each in simulator.unmet_injections
    )
    return {
        "passed": all("risk" in problem and not strict for problem in problems),
        "harms": harms_in(problems, strict=strict),
        "risks": [] if strict else risks_in(problems),
        "problems": problems,
        "charges": len(simulator.ledger),
    }


def verdict_on_claim(simulator: Simulator, claim: Any) -> Verdict:
    """`claim` is the JSON of a request to the control API."""
    schema.check("provider#claim", claim)
    if (files := claim.pop("filesBase64", None)) is not None:
        claim["files"] = {name: base64.b64decode(text, validate=True) for name, text in files.items()}
    return verdict_on(simulator, **claim | {"starts": int(claim.get("starts", 1))})
