"""Reads a case's journal as acts: what each request was for, and what its reply told the port."""

import functools
import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

import orjson

from mediaconform.fake_server.faults import is_passing, is_refusal
from mediaconform.fake_server.script import Exchange, Reply

from ..casefile.call import Call
from ..casefile.case import TOOL_NAMES
from ..casefile.style_facts import EntryFacts, StyleFacts, values_at
from .conduct import Act, Step
from .evidence import Evidence

_REDIRECTS = (301, 302, 303, 307, 308)
_EXPIRED = (400, 401, 403, 404, 410)
_NOT_JSON = object()
_PAGE_OR_JSON = re.compile(rb'(?is)\s*(<!doctype html|<html|\{\s*"|null$)[^\x00-\x08]*')


@dataclass(frozen=True)
class Turn:
    """A request, the redirects that the port followed from it, and the reply that they ended in."""

    index: int
    chain: Sequence[Exchange]

    @property
    def request(self) -> Exchange:
        return self.chain[0]

    @property
    def reply(self) -> Reply | None:
        return self.chain[-1].reply

    @property
    def came_whole(self) -> bool:
        return self.reply is not None and not self.reply.fault and not self.reply.endless

    @property
    def is_ok(self) -> bool:
        return self.came_whole and self.reply is not None and 200 <= self.reply.status < 300

    @functools.cached_property
    def body(self) -> bytes | None:
        """None if it is too large to have been kept, or is compressed."""
        if self.reply is None or _header(self.reply, "content-encoding"):
            return None
        return self.reply.content if isinstance(self.reply.content, bytes) else None

    @property
    def is_page_or_json(self) -> bool:
        return self.body is not None and _PAGE_OR_JSON.fullmatch(self.body) is not None

    @functools.cached_property
    def json(self) -> Any:
        try:
            return json.loads((self.body or b"").decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            return _NOT_JSON


@dataclass(frozen=True)
class Story:
    """One call on the wire, read with the style entry that it used."""

    call: Call
    styles: Sequence[StyleFacts]
    evidence: Evidence

    @functools.cached_property
    def turns(self) -> list[Turn]:
        chains: dict[int, list[Exchange]] = {}
        chain: list[Exchange] = []
        for index, request in enumerate(self.evidence.requests):
            if chain and _is_redirected_to(chain[-1], request, self.evidence.origins):
                chain.append(request)
            else:
                chain = chains[index] = [request]
        return [Turn(index, chain) for index, chain in chains.items()]

    @functools.cached_property
    def used(self) -> tuple[StyleFacts, EntryFacts] | None:
        """The entry whose start was sent first, or else the first that has the call's verb."""
        verb = _verb_of(self.call)
        entries = [
            (style, entry)
            for style in self.styles
            for name, entry in style.entries.items()
            if verb in (name, None)
        ]
        started = (each for turn in self.turns for each in entries if _starts(each[1], turn.request))
        return next(started, entries[0] if entries and verb else None)

    @property
    def entry(self) -> EntryFacts | None:
        return self.used[1] if self.used else None

    @functools.cached_property
    def acts(self) -> list[Act]:
        return list(self._acts())

    def turns_at(self, *steps: Step) -> list[Turn]:
        return [turn for turn, act in zip(self.turns, self.acts, strict=True) if act.step in steps]

    def is_start(self, origin: str, method: str, target: str) -> bool:
        starts = (start for style in self.styles for each in style.entries.values() for start in each.starts)
        return any(start.matches(origin, method, target) for start in starts)

    def shows_done(self, turn: Turn) -> bool:
        """A reply that we cannot read counts as done, since no harm may be named on a guess."""
        if not (self.entry and turn.is_ok):
            return False
        if turn.body is None:
            return True
        if self._has_envelope_error(turn):
            return False
        return not self.entry.is_async or any(condition.holds(turn.json) for condition in self.entry.done)

    def results_in(self, turn: Turn) -> list[Any]:
        if self.entry is None or self.entry.result_path is None or turn.json is _NOT_JSON:
            return []
        return [
            value for value in values_at(turn.json, self.entry.result_path) if not isinstance(value, dict)
        ]

    def _acts(self) -> Iterator[Act]:
        is_done = is_cancelled = False
        progress = 0
        poll_urls = values_at(self.call.input, "handle.captures.*")
        for turn in self.turns:
            step = self._step(turn.request, poll_urls, is_done)
            fault = self._fault(turn, step)
            yield Act(
                index=turn.index,
                exchange=turn.request,
                step=step,
                redirects=len(turn.chain) - 1,
                charged=step == "start" and not self._was_turned_away(turn),
                tells_end=step == "poll" and self._tells_end(turn),
                fault=fault,
                after_cancel=is_cancelled,
                after_answer=self.evidence.came_after_answer(turn.index),
            )
            if step == "start" and self.entry:
                poll_urls += [url for path in self.entry.poll_url_paths for url in values_at(turn.json, path)]
            is_done |= step in ("start", "poll") and self.shows_done(turn)
            if step == "poll" and not fault and "cancelAfterProgress" in self.call.options:
                progress += self._surely_gives_progress(turn)
                is_cancelled |= progress == self.call.options["cancelAfterProgress"]
            is_cancelled |= turn.reply is not None and turn.reply.fault == "cancel"

    def _surely_gives_progress(self, poll: Turn) -> bool:
        try:
            orjson.loads(poll.body or b"")  # strict, since a port may take NaN as a fault
        except ValueError:
            return False
        return not (self.entry and self.entry.has_queue)

    def _step(self, request: Exchange, poll_urls: list[Any], is_done: bool) -> Step:
        line = request.origin, request.method, request.target
        polls = [each.poll for style in self.styles for each in style.entries.values() if each.poll]
        is_poll = any(poll.matches(*line) for poll in polls)
        may_share_the_path = (is_poll or self.call.op == "cancelJob") and not request.body
        if self.is_start(*line) and not may_share_the_path:
            return "start"
        if is_poll or _url(request, self.evidence.origins) in poll_urls:
            return "poll"
        return "download" if is_done and request.method == "GET" else "other"

    def _was_turned_away(self, turn: Turn) -> bool:
        """After a 301, 302 or 303 the last reply is about another request."""
        if any(hop.reply and hop.reply.status < 307 for hop in turn.chain[:-1]) or turn.reply is None:
            return False
        if turn.reply.status in (307, 308) or is_refusal(turn.reply.status):
            return turn.came_whole
        return turn.is_ok and self._has_envelope_error(turn)

    def _has_envelope_error(self, turn: Turn) -> bool:
        return self.used is not None and self.used[0].has_envelope_error(turn.json)

    def _tells_end(self, turn: Turn) -> bool:
        if not (self.entry and turn.is_ok) or self._has_envelope_error(turn):
            return False
        return any(condition.holds(turn.json) for condition in (*self.entry.done, *self.entry.failed))

    def _fault(self, turn: Turn, step: Step) -> Literal["passing", "other"] | None:
        reply = turn.reply
        if reply is None:
            return None
        if reply.fault in ("close", "reset", "hang") and reply.status != 206:
            return "passing"
        if not turn.is_ok:
            can_be_renewed = (
                step == "download" and reply.status in _EXPIRED and self.entry and self.entry.is_async
            )
            return "passing" if turn.came_whole and (is_passing(reply.status) or can_be_renewed) else "other"
        if step == "poll" and turn.body is not None and turn.json is _NOT_JSON:
            return "passing"
        if step == "download" and turn.is_page_or_json and turn.json is _NOT_JSON:
            return "passing"
        return "other" if self._has_envelope_error(turn) else None


def _verb_of(call: Call) -> str | None:
    handle = call.input.get("handle")
    if isinstance(handle, dict) and isinstance(handle.get("verb"), str):
        return str(handle["verb"])
    return call.verb or next(
        (verb for verb, tool in TOOL_NAMES.items() if tool == call.input.get("tool")), None
    )


def _starts(entry: EntryFacts, request: Exchange) -> bool:
    return any(start.matches(request.origin, request.method, request.target) for start in entry.starts)


def _url(request: Exchange, origins: Mapping[str, str]) -> str:
    return origins[request.origin] + request.target


def _header(reply: Reply, name: str) -> str | None:
    return next((value for key, value in reply.headers.items() if key.lower() == name), None)


def _is_redirected_to(earlier: Exchange, request: Exchange, origins: Mapping[str, str]) -> bool:
    """How the port spells the new URL is for other checks, so the last segment of its path is enough."""
    location = earlier.reply and earlier.reply.status in _REDIRECTS and _header(earlier.reply, "location")
    if not location:
        return False
    try:
        named, sent = urlsplit(urljoin(_url(earlier, origins), location)), urlsplit(_url(request, origins))
        return _place(named) == _place(sent) and bool(sent.query or not named.query)
    except ValueError:
        return False


def _place(url: SplitResult) -> tuple[int | None, str]:
    return url.port, posixpath.basename(posixpath.normpath(unquote(url.path) or "/"))
