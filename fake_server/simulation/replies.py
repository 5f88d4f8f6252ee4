"""Turns a provider's templates into replies, and into errors in its own form."""

import json
from http import HTTPStatus
from typing import Any

from ..faults import Entry
from .jobs import Job
from .provider import EMPTY_FIELD, Route, View
from .templates import Facts
from .values import Holdings, ReplyValues
from .visits import Visit

_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Refusal(Exception):
    """Ends a request with this reply."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry


def show(route: Route, visit: Visit, job: Job, holdings: Holdings, view: View | None = None) -> Entry:
    """The job as it is now. The visit notes what this holds."""
    view = view or route.view or job.start.view
    state = (visit.fault and visit.fault.shows) or job.state
    is_odd = state == "succeeded" and job.has_empty_field and view and EMPTY_FIELD in view.replies
    values = values_of(job, visit, holdings)
    entry = render(route, visit, view, EMPTY_FIELD if is_odd else state, values)
    visit.gave_id = "id" in values.used and not job.start.sync
    visit.told_end = job.has_ended and state == job.state
    visit.gave_result = state == "succeeded" and (values.gave_a_file or job.start.media is None)
    visit.gave_media = visit.gave_result and values.gave_media
    visit.gave_links = "server" in values.used
    return entry


def values_of(job: Job, visit: Visit, holdings: Holdings) -> ReplyValues:
    return ReplyValues(holdings, visit.site, visit.request, job.id, job, next(iter(job.files), None))


def render(route: Route, visit: Visit, view: View | None, state: str, values: ReplyValues) -> Entry:
    assert view, "a provider is loaded only if these routes have one"
    template = view.reply_for(state, values.job.start.media if values.job else None)
    entry: dict[str, Any] = {"status": route.status or 200, **template(values)}
    if route.as_events and "body" in entry and entry["status"] < 300:
        entry |= {"status": 200, "events": [{"data": entry.pop("body")}]}
    return encoded(entry, visit)


def encoded(filled: Entry, visit: Visit) -> Entry:
    entry = dict(filled)
    if "events" in entry:
        entry["bytes"] = b"".join(_event(event, visit) for event in _flat(entry.pop("events")))
        entry["headers"] = {"Content-Type": "text/event-stream", **entry.get("headers", {})}
    elif "body" in entry:
        entry["bytes"] = _json(entry.pop("body"), visit)
        entry["headers"] = {"Content-Type": "application/json", **entry.get("headers", {})}
    elif "rawBody" in entry:
        entry["rawBody"] = str(entry["rawBody"])
    elif "bytes" in entry:
        entry["bytes"] = entry["bytes"] or b""
    return entry


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _json(value: Any, visit: Visit) -> bytes:
    try:
        return _ENCODER.encode(value).encode()
    except ValueError as error:  # it would echo a value such as half a character
        raise refusal(visit, 400, f"The request has a value that is not allowed: {error}") from None


def _flat(events: list[Any]) -> list[Any]:
    """A loop among them has made a list."""
    return [event for item in events for event in (item if isinstance(item, list) else [item])]


def _event(event: Entry, visit: Visit) -> bytes:
    name, data = f"event: {event['event']}\n" if "event" in event else "", event["data"]
    return b"%bdata: %b\n\n" % (name.encode(), data.encode() if isinstance(data, str) else _json(data, visit))


def refusal(visit: Visit, status: int, message: str = "") -> Refusal:
    return Refusal({"status": status, "body": error_body(visit, status, message)})


def error_body(visit: Visit, status: int, message: str = "") -> Any:
    errors = visit.provider.errors
    message = message or _PHRASES.get(status, "Something went wrong")
    return errors.get(str(status), errors["default"])(
        Facts(status=status, message=message, cdn=visit.site.urls["cdn"])
    )
