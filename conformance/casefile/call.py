"""One call of a case, filled in for a run: what the port is given, what the server does, and what is expected."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from .case import TOOL_NAMES, Face, JsonObject

Outcome = Literal["result", "error", "killed", "anyOutcome"]
OUTCOMES: tuple[Outcome, ...] = ("result", "error", "killed", "anyOutcome")


@dataclass(frozen=True)
class ExpectedRequest:
    origin: str
    method: Any  # here and below, Any is a JSON value that may hold matchers
    path: Any
    headers: Mapping[str, Any]
    body_kind: Literal["body", "form", "bytes"] | None
    body: Any
    at_ms: float | None
    any_order: bool

    @classmethod
    def read(cls, written: JsonObject) -> Self:
        kinds: tuple[Literal["body", "form", "bytes"], ...] = ("form", "bytes", "body")
        body_kind = next((kind for kind in kinds if kind in written), None)
        return cls(
            origin=written.get("origin", "server"),
            method=written["method"],
            path=written["path"],
            headers=written.get("headers", {}),
            body_kind=body_kind,
            body=written[body_kind] if body_kind else None,
            at_ms=written.get("atMs"),
            any_order=written.get("anyOrder", False),
        )


@dataclass(frozen=True)
class Expected:
    """None stands for an expectation that the case leaves out."""

    outcome: Outcome | None  # None in a draft
    value: Any  # the result or the error
    tool_result: JsonObject | None
    requests: tuple[ExpectedRequest, ...] | None
    headers: Mapping[str, Any]
    progress: list[Any] | None
    events: Any
    elapsed_ms: float | None
    files: JsonObject | None
    nowhere: tuple[str, ...]
    no_overlap: bool

    @classmethod
    def read(cls, written: JsonObject) -> Self:
        outcome = next((key for key in OUTCOMES if key in written), None)
        requests = [] if written.get("styleError") else written.get("expectRequests")
        tool = written.get("tool")
        return cls(
            outcome=outcome,
            value=written[outcome] if outcome else None,
            tool_result=None if tool is None else {key: tool[key] for key in tool if key != "name"},
            requests=None if requests is None else tuple(map(ExpectedRequest.read, requests)),
            headers=written.get("expectHeaders", {}),
            progress=written.get("expectProgress"),
            events=written.get("expectEvents"),
            elapsed_ms=written.get("expectElapsedMs"),
            files=written.get("expectFiles"),
            nowhere=tuple(written.get("expectNowhere", ())),
            no_overlap="expectNoOverlap" in written,
        )


@dataclass(frozen=True)
class Call:
    op: str
    verb: str | None
    tool_name: str | None
    args: JsonObject
    env: Mapping[str, str]
    options: JsonObject
    input: JsonObject
    playbook: JsonObject
    oversleep_ms: tuple[float, ...]
    restart: bool
    kill_on_event: str | None
    listen_ms: int
    expected: Expected

    @classmethod
    def read(cls, written: JsonObject) -> Self:
        verb = written.get("verb")
        return cls(
            op=written["op"],
            verb=verb,
            tool_name=written.get("tool", {}).get("name", TOOL_NAMES.get(verb or "")),
            args=written.get("args", {}),
            env=written.get("env", {}),
            options=written.get("options", {}),
            input=written.get("input", {}),
            playbook={key: written[key] for key in ("script", "routes") if key in written},
            oversleep_ms=tuple(written.get("oversleepMs", ())),
            restart=written.get("restart", False),
            kill_on_event=written.get("killOnEvent"),
            listen_ms=written.get("listenMs", 0),
            expected=Expected.read(written),
        )

    def run_message(self, styles: list[Any], face: Face) -> JsonObject:
        """A port sees nothing of the case but this."""
        run = {"op": self.op, "styles": styles, "args": self.args, "env": self.env, "options": self.options}
        if face == "tool" and self.op == "generate":
            run |= {"op": "tool", "tool": self.tool_name or ""}
        elif self.verb is not None:
            run["verb"] = self.verb
        return run | self.input
