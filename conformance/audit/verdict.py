"""The verdict for people's own tests, over the control API or in the pytest fixture."""

import base64
from collections.abc import Mapping
from typing import Any, TypedDict

from mediaconform.fake_server.simulation.simulator import Simulator
from mediaconform.specs import schema

from ..judge.harms import harms_in, judge_harms
from ..judge.matching import Harm, Problem
from .conduct import Intent, Outcome, conduct_of


class Verdict(TypedDict):
    passed: bool
    harms: list[Harm]
    problems: list[Problem]
    charges: int


def verdict_on(
    simulator: Simulator,
    starts: int = 1,
    succeeded: bool | None = None,
    output: str | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Verdict:
    """What the caller does not tell of the client's end is not judged. A test that tried nothing does not pass."""
    said = None if output is None else {"the output": output.encode(errors="replace")}
    intent = Intent(starts=starts, files=0 if files is None else 1)
    problems = judge_harms(conduct_of(simulator, simulator.visits, intent, Outcome(succeeded, said, files)))
    if not simulator.journal:
        problems.append(
            {"where": "the client", "message": "sent no request. Make it after the variables are set"}
        )
    problems += (
        {"where": f"the fault {each}", "message": "was never met"} for each in simulator.unmet_injections
    )
    return {
        "passed": not problems,
        "harms": harms_in(problems),
        "problems": problems,
        "charges": len(simulator.ledger),
    }


def verdict_on_claim(simulator: Simulator, claim: Any) -> Verdict:
    """`claim` is the JSON of a request to the control API."""
    schema.check("provider#claim", claim)
    files = claim.get("filesBase64")
    decoded = (
        None
        if files is None
        else {name: base64.b64decode(text, validate=True) for name, text in files.items()}
    )
    return verdict_on(
        simulator, int(claim.get("starts", 1)), claim.get("succeeded"), claim.get("output"), decoded
    )
