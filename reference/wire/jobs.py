"""The middle of a wire call: what a reply says about the job, and the steps that follow the start."""

from contextlib import suppress
from typing import Any

import httpx

from ..core.errors import MediaError
from ..core.http import Request
from ..core.values import JsonObject
from .selectors import Reading
from .sending import SendingCall
from .templates import Scope

MAX_CAPTURE_LENGTH = 8192
_FAILURE_CODES = {"refused": "refused", "failed": "job_failed"}


class JobCall(SendingCall):
    captures: dict[str, str] = {}  # noqa: RUF012 (replaced, never changed)
    reply: Any = None  # the latest reply to the start, a poll or the result step
    error_reply: Any = None  # the JSON of the latest HTTP error, if it had any
    _done_at_start = False

    def reading(self, reply: Any) -> Reading:
        return Reading(reply, self.job_id)

    def job_scope(self, **more: Any) -> Scope:
        return Scope(self.verb, {**self.captures, "id": self.job_id, **more}, "provider_error")

    def job_request(self, step: JsonObject, default_method: str) -> Request:
        if not self.is_wire:
            return super().job_request(step, default_method)
        return self.step_request(step, self.job_scope(), default_method)

    # The start

    async def start(self) -> Any:
        self.reply = await super().start()
        if self.is_wire:
            captures = self.captured(self.start_step, self.reply)
            self.captures = {name: text for name, text in captures.items() if len(text) <= MAX_CAPTURE_LENGTH}
            if self.entry["mode"] == "sync":
                self.raise_failure(self.reply)
        return self.reply

    def adopt_job(self, reply: Any) -> None:
        try:
            super().adopt_job(reply)
        finally:  # a failure says more than a missing id does
            if self.is_wire:
                self.status = self.status_of(reply)
                self._done_at_start = self.is_done(reply)

    def handle(self) -> JsonObject:
        captures = {name: self.redactor.text(text) for name, text in self.captures.items()}
        return super().handle() | ({"captures": captures} if captures else {})

    def adopt_handle(self, handle: JsonObject) -> None:
        starts = [self.entry["start"], *(variant["start"] for variant in self.entry.get("variants", ()))]
        self.captures = handle.get("captures", {})
        for name in self.captures:
            if not any(name in start.get("capture", ()) for start in starts):
                raise MediaError("invalid_argument", f'handle: this style captures no "{name}"')
        super().adopt_handle(handle)

    # Polling

    async def poll_until_done(self) -> Any:
        return self.reply if self._done_at_start else await super().poll_until_done()

    async def poll(self) -> Any:
        self.reply = await super().poll()
        if "queue" in self.entry and not self._outcome(self.reply) and not await self._is_queued():
            self.reply = await super().poll()  # it may have ended between the two requests
            if not self._outcome(self.reply):
                raise MediaError(
                    "job_failed", f"job {self.job_id} is lost: it is neither queued nor finished"
                )
        return self.reply

    async def _is_queued(self) -> bool:
        step = self.entry["queue"]
        listing = await self.persistently(lambda: self.exchange(self.job_request(step, "GET")))
        return self.job_id in self.reading(listing).texts(step["idsPath"])

    def status_of(self, reply: Any) -> str:
        if not self.is_wire:
            return super().status_of(reply)
        return self.reading(reply).text(self.polling.get("statusPath")) or self._outcome(reply) or "running"

    def is_done(self, reply: Any) -> bool:
        if not self.is_wire:
            return super().is_done(reply)
        self.raise_failure(reply)
        return self._meets_done(reply)

    def _outcome(self, reply: Any) -> str | None:
        if self._failure(reply):
            return "failed"
        return "completed" if self._meets_done(reply) else None

    def _meets_done(self, reply: Any) -> bool:
        return self.reading(reply).first_that_holds(self.entry["done"]) is not None

    # Failures

    def _failure(self, reply: Any, *, empty: bool = False) -> tuple[str, JsonObject] | None:
        for kind in _FAILURE_CODES:
            rules = (rule for rule in self.entry.get(kind, ()) if empty or not rule.get("ifEmpty"))
            if rule := self.reading(reply).first_that_holds(rules):
                return kind, rule
        return None

    def raise_failure(self, reply: Any, *, empty: bool = False) -> None:
        if failure := self._failure(reply, empty=empty):
            kind, rule = failure
            reading = self.reading(reply)
            words = dict.fromkeys([*reading.texts(rule["path"]), *reading.texts(rule.get("reasonPath"))])
            subject = f"{self.verb}:" if self.job_id is None else f"job {self.job_id}"
            reason = self.quoted(": ".join(words)) or f"see {rule['path']} in the reply"
            code = "no_result" if empty and kind == "failed" else _FAILURE_CODES[kind]
            raise MediaError(code, f"{subject} {kind}: {reason}")

    async def read_body(self, response: httpx.Response) -> bytes | bytearray:
        body = await super().read_body(response)
        if self.is_wire and not response.is_success:
            with suppress(MediaError):
                self.error_reply = self.parse(body.decode("utf-8-sig", "replace"))
        return body

    async def http_error(self, response: httpx.Response) -> MediaError:
        self.error_reply = None
        error = await super().http_error(response)
        refusal = self.reading(self.error_reply).first_that_holds(self.entry.get("refused", ()))
        if refusal and response.is_client_error and response.status_code not in (408, 429):
            error.code = "refused"
        return error
