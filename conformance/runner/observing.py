"""Turns a call's evidence into what a report shows. All of a port's text passes here: hidden first, then cut."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mediaconform.fake_server.script import Exchange

from ..casefile.case import Face, JsonObject
from ..judge.evidence import Evidence
from ..judge.matching import Problem
from ..reports.model import Observation
from .secrets import Secrets

_FIRST_REQUESTS = 30
_LAST_REQUESTS = 10
_SHOWN_CHARACTERS = 8_000
_SHOWN_ITEMS = 200
_SHOWN_DEPTH = 40
_SHOWN_OF_A_VALUE = 240
_SEARCHED_BYTES = 2**20  # of a text whose start or end is shown


@dataclass(frozen=True)
class Observer:
    secrets: Secrets
    places: Mapping[str, str]  # their names stand in for ports and folders, so that two runs can be compared

    def observe(
        self, face: Face, call: int, sent: JsonObject, evidence: Evidence, problems: Sequence[Problem]
    ) -> Observation:
        answer = evidence.answer.to_json() if evidence.answer else {}
        answer |= {"events": list(evidence.events)} if evidence.events else {}
        shown = self.observe_parts(sent, answer, evidence.journal, evidence.log, problems)
        return {**shown, "face": face, "call": call, "elapsedMs": round(evidence.elapsed_ms, 1)}

    def observe_parts(
        self,
        sent: JsonObject,
        answer: JsonObject,
        journal: Sequence[Exchange],
        log: str,
        problems: Sequence[Problem],
    ) -> Observation:
        left_out = max(0, len(journal) - _FIRST_REQUESTS - _LAST_REQUESTS)
        shown = [*journal[:_FIRST_REQUESTS], *journal[_FIRST_REQUESTS + left_out :]]
        observation: Observation = {
            "face": "command",
            "call": 0,
            "problems": list(map(self._problem, problems)),
            "sent": self._abridged(sent),
            "answer": self._abridged(answer),
            "trace": list(map(self._exchange, shown)),
            "stderr": self._text(log[-_SEARCHED_BYTES:])[-_SHOWN_CHARACTERS:],
        }
        if left_out:
            observation["trace"][_FIRST_REQUESTS]["leftOutBefore"] = left_out
        return observation

    def _text(self, text: str) -> str:
        for name, place in self.places.items():
            text = text.replace(place, f"{{{name}}}")
        return self.secrets.hide(text)

    def _problem(self, problem: Problem) -> Problem:
        shown = problem.copy()
        shown["where"] = _cut(self._text(problem["where"]), 0)
        shown["message"] = self._text(problem["message"])[:_SHOWN_CHARACTERS]
        if "expected" in problem:
            expected, actual = self._text(problem["expected"]), self._text(problem["actual"])
            # Long values are cut so that the first place where they part stays in view.
            shared = os.path.commonprefix([expected, actual])  # noqa: RUF071 (characters are what we want)
            is_long = max(len(expected), len(actual)) > _SHOWN_OF_A_VALUE
            start = max(0, len(shared) - _SHOWN_OF_A_VALUE // 2) if is_long else 0
            shown["expected"], shown["actual"] = _cut(expected, start), _cut(actual, start)
        return shown

    def _exchange(self, exchange: Exchange) -> JsonObject:
        body = self.secrets.hide_bytes(exchange.body[:_SEARCHED_BYTES]) + exchange.body[_SEARCHED_BYTES:]
        written = replace(exchange, body=body).to_json()
        return {key: value if key == "atMs" else self._abridged(value) for key, value in written.items()}

    def _abridged(self, value: Any, depth: int = 0) -> Any:
        if depth > _SHOWN_DEPTH:
            return "…"
        if isinstance(value, dict):
            fields = list(value.items())[:_SHOWN_ITEMS]
            return {self._abridged(key): self._abridged(item, depth + 1) for key, item in fields}
        if isinstance(value, list):
            return [self._abridged(item, depth + 1) for item in value[:_SHOWN_ITEMS]]
        if not isinstance(value, str):
            return self.secrets.hide_leaf(value)
        text = self._text(value[:_SEARCHED_BYTES])
        return f"{text[:200]}… ({len(value)} characters)" if len(text) > _SHOWN_CHARACTERS else text


def _cut(text: str, start: int) -> str:
    end = start + _SHOWN_OF_A_VALUE
    return ("…" if start else "") + text[start:end] + ("…" if len(text) > end else "")
