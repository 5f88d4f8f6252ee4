"""One draft through both: the reference gives it its expectations, and the port is judged on them."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from ..casefile.case import Case, JsonObject
from ..casefile.loading import cases_in
from ..judge.matching import Problem
from ..runner.case_run import CaseRun, try_case
from ..runner.face_run import FaceRun
from ..runner.replaying import replay
from ..runner.worker import Worker
from .pinning import expectations

_SILENT_WHEN_EMPTY = ("env", "options", "args", "oversleepMs", "files", "down", "script")


@dataclass(frozen=True)
class Difference:
    """A case, as it is written in a file, that the reference passes and the port does not."""

    entry: JsonObject
    run: CaseRun


class ReferenceFault(Exception):
    """The reference broke a rule that always holds, or did not repeat itself. The port is not to blame."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(f"{problem['where']} {problem['message']}")


def load(entry: JsonObject, prefix: str = "fuzz") -> Case:
    """The loader also checks that the case stays on loopback, before anything is sent."""
    return next(cases_in({"cases": [{"name": "example", **entry}]}, Path(prefix), prefix, draft=True))


@dataclass(frozen=True)
class Comparison:
    reference: Worker
    port: Worker

    async def complete(self, draft: JsonObject) -> tuple[JsonObject, Case]:
        """The draft with its expectations, both as written and as loaded."""
        case = load(draft)
        run = FaceRun(case, "function", self.reference)
        await replay(run)
        if problems := [problem for played in run.played for problem in played.problems]:
            raise ReferenceFault(problems[0])
        seen = [played.evidence for played in run.played]
        expected = [expectations(case, *pair) for pair in zip(case.calls, seen, strict=True)]
        text = run.with_placeholders(json.dumps(expected))
        pinned = json.loads(text)
        written = [_tidy(call | more) for call, more in zip(draft["calls"], pinned, strict=True)]
        loaded = [call | more for call, more in zip(case.calls, pinned, strict=True)]
        return _tidy(draft | {"calls": written}), replace(case, calls=loaded)

    async def judge(self, entry: JsonObject, case: Case) -> Difference | None:
        run = await try_case(case, self.port)
        return None if run.verdict == "pass" else Difference(entry, run)

    async def confirm(self, entry: JsonObject) -> Difference | None:
        """Run the case as `run` would: loaded from its JSON, and in a new adapter."""
        case = load(entry)
        if (run := await try_case(case, self.reference)).verdict != "pass":
            raise ReferenceFault(run.failure["problems"][0])
        await self.port.discard()
        await self.port.ready()
        return await self.judge(entry, case)


def _tidy(written: JsonObject) -> JsonObject:
    kept = {key: value for key, value in written.items() if value or key not in _SILENT_WHEN_EMPTY}
    return {
        key: value for key, value in kept.items() if key != "_names" and (key, value) != ("op", "generate")
    }
