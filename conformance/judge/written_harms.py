"""The harms of a written case: those that the wire proves, and those that the case itself names."""

import json
from collections.abc import Iterator, Sequence

from mediaconform.fake_server.script import ORIGINS, Exchange

from ..casefile.call import Call
from ..casefile.case import Case
from .evidence import Evidence
from .harms import HARMS, first_of_each, harm
from .keys import MIN_KEY_LENGTH, carries_key, shows_key
from .leftovers import output_of
from .matching import Problem

_ON_A_JOB = ("resume", "cancelJob")
_WAYS_BACK = ("handle", "unsaved", "inline", "replies")


def harms_in_call(
    case: Case, call: Call, evidence: Evidence, *, hides_keys: bool, paid_before: bool
) -> list[Problem]:
    """`paid_before` says that an earlier call of the case has started the same work."""
    return first_of_each(
        [
            *_second_starts(case, call, evidence, paid_before),
            *_leaks(case, call, evidence, hides_keys),
            *_wrong_answer(case, call, evidence),
            *_late_requests(case, evidence),
        ]
    )


def starts_in(case: Case, requests: Sequence[Exchange]) -> list[int]:
    """By index. To follow a 307 or 308 is no new start."""
    starts = []
    for index, request in enumerate(requests):
        reply_before = requests[index - 1].reply if index else None
        is_redirected = reply_before is not None and reply_before.status in (307, 308)
        if (
            request.body
            and not is_redirected
            and case.is_start(request.origin, request.method, request.target)
        ):
            starts.append(index)
    return starts


def _second_starts(case: Case, call: Call, evidence: Evidence, paid_before: bool) -> Iterator[Problem]:
    starts = starts_in(case, evidence.requests)
    if call.expected.requests is not None:
        listed = sum(
            _may_be_start(case, each.origin, each.method, each.path) for each in call.expected.requests
        )
        meant = listed or int(not (paid_before or call.op in _ON_A_JOB))
    elif call.op in ("generate", "tool", *_ON_A_JOB):
        meant = int(call.op not in _ON_A_JOB)
    else:  # another op may pay for several things, so only a repeat counts
        meant = len({(evidence.requests[index].target, evidence.requests[index].body) for index in starts})
    for index in starts[meant:]:
        yield harm(
            "second-charge", f"requests[{index}]", "is a second start, which a port may never send (REQ-7)"
        )


def _may_be_start(case: Case, origin: str, method: object, path: object) -> bool:
    if isinstance(method, str) and isinstance(path, str):
        return case.is_start(origin, method, path)
    return method != "GET"  # a matcher


def _leaks(case: Case, call: Call, evidence: Evidence, hides_keys: bool) -> Iterator[Problem]:
    # A variable that holds an endpoint is configuration, not a key.
    values = {name: value.strip() for name, value in call.env.items() if not value.startswith("http://")}
    keys = {name: value for name, value in values.items() if len(value) >= MIN_KEY_LENGTH}
    output = output_of(evidence) if keys and hides_keys else {}
    for name, key in keys.items():
        trusted = _trusted_origins(case, call, name)
        for index, request in enumerate(evidence.requests):
            if request.origin in trusted or not carries_key(key, request):
                continue
            if carries_key(key, request, in_url=False) or not _was_in_a_link(key, evidence.requests[:index]):
                message = f"carries {name} to {{{request.origin}}}, which is not trusted with it"
                yield harm("leaked-key", f"requests[{index}]", message)
                break
        for place, data in output.items():
            if shows_key(key, data):
                yield harm("leaked-key", place, f"holds the value of {name}")


def _trusted_origins(case: Case, call: Call, variable: str) -> set[str]:
    chat = call.input.get("chat")
    if isinstance(chat, dict) and variable in json.dumps(chat.get("keyEnv")).split('"'):
        return {origin for origin in ORIGINS if f"{{{origin}}}" in str(chat.get("baseUrl"))} or {"server"}
    styles = [style for style in case.style_facts if variable in style.variables] or case.style_facts
    return {origin for style in styles for origin in style.trusted_origins} or {"server"}


def _was_in_a_link(key: str, earlier: Sequence[Exchange]) -> bool:
    """A provider that puts the key into a URL of its own has chosen to send it there."""
    replies = (request.reply for request in earlier if request.reply and request.reply.status < 400)
    texts = (f"{reply.headers}{reply.content!r}".replace("\\", "") for reply in replies)
    return any(shows_key(key.replace("\\", ""), text.encode(errors="replace")) for text in texts)


def _wrong_answer(case: Case, call: Call, evidence: Evidence) -> Iterator[Problem]:
    """A case that cites HARM-3 or HARM-4 says that the opposite of its outcome is that harm."""
    if evidence.answer is None or not evidence.requests:
        return
    expected, succeeded = call.expected.outcome, evidence.answer.claims_success
    if HARMS["false-success"].rule in case.requirements and expected == "error" and succeeded:
        yield harm("false-success", "the call", "reports success, though it has no whole result")
    has_a_way_back = evidence.events or any(map((evidence.answer.error or {}).get, _WAYS_BACK))
    is_lost = expected == "result" and evidence.answer.error is not None and not has_a_way_back
    if HARMS["lost-result"].rule in case.requirements and is_lost:
        yield harm(
            "lost-result", "the call", "fails over a reply that had its paid work, and gives no way back"
        )


def _late_requests(case: Case, evidence: Evidence) -> Iterator[Problem]:
    if evidence.answered_after is not None:
        late = set(range(evidence.answered_after, len(evidence.requests)))
        for index in sorted(late - set(starts_in(case, evidence.requests))):
            yield harm("runaway", f"requests[{index}]", "came after the call had answered")
