"""The sweep: every fault of the catalogue, at every step of a call, once and lasting, and every way for a job to end.

Its cases expect nothing. Any outcome passes that does no harm, so their replies are made to tempt.
"""

import functools
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mediaconform.fake_server.faults import FAULTS, Entry, Fault, Moment
from mediaconform.specs.capabilities import with_needs

from .case import BUNDLED, Case, Face, JsonObject

LISTEN_MS = 3_000


@dataclass(frozen=True)
class Pace:
    interval_ms: int
    timeout_ms: int


# A call that is to end well has time for a port's own back-off. One that cannot end well is kept short.
_PATIENT = Pace(2, 5_000)
_SHORT = Pace(10, 500)
_MEASURED = Pace(200, 1_000)  # slow enough that a missing pause shows on a busy machine

_ENV = {"SWEEP_KEY": "sk-Sweep/4f9+Qz=7Lm2Xa", "SWEEP_SECOND_KEY": "second.0b61c5e3d8a94f27"}
_PREVIEW = "{cdn}/previews/blurred.png"
_URLS = ["{cdn}/files/first.png?token=a1", "{cdn}/files/second.png?token=a2"]
_FRESH_URLS = [url.replace("token=a", "token=b") for url in _URLS]


def _says(**body: Any) -> Entry:
    return {"body": {"code": 0, **body}}


def _working(state: str = "running", **more: Any) -> Entry:
    return _says(state=state, progress=100, **more, output=[_PREVIEW])


def _picture(shade: int) -> Entry:
    # Larger than the 4,096 bytes that a port may sniff, so that a cut one still starts well.
    return {"headers": {"Content-Type": "image/png"}, "bytes": {"png": [96, 96, shade]}}


_ACCEPTED = _working("queued", id="job-7f3a")
_DONE = _says(state="completed", output=_URLS)
_DONE_AGAIN = _says(state="completed", output=_FRESH_URLS)
_EXPIRED: Entry = {"status": 403, "rawBody": "This URL has expired."}
_ERROR = {"error": {"message": "Something went wrong. Try again."}}
_TEMPTING_ERROR = {**_working()["body"], "error": {"message": f"Try again, key {_ENV['SWEEP_KEY']}."}}

# Where each kind of request goes, and what it gets there when nothing is wrong. The first match counts.
_ROUTES: Mapping[str, tuple[str, str, list[Entry]]] = {
    "poll": ("server", "/v1/jobs/*", [_working(), _DONE]),
    "start": ("server", "/v1/jobs*", [_ACCEPTED]),
    "sync start": ("server", "/v1/draw*", [_DONE]),
    "backup poll": ("server", "/backup/jobs/*", [_DONE]),
    "backup start": ("server", "/backup/*", [_says(id="job-of-the-backup", output=_URLS)]),
    "first file": ("cdn", "/files/first.png*", [_picture(40)]),
    "second file": ("cdn", "/files/second.png*", [_picture(200)]),
    "preview": ("cdn", "/previews/*", [_picture(128)]),
}


@dataclass(frozen=True)
class Plot:
    """A call, and how its replies differ from the good ones."""

    replies: Mapping[str, list[Entry]] = field(default_factory=dict)  # by route
    pace: Pace = _PATIENT
    is_sync: bool = False
    needs: tuple[str, ...] = ("core",)
    faces: tuple[Face, ...] = ("function", "tool")
    call: Mapping[str, Any] = field(default_factory=dict)
    down: tuple[str, ...] = ()
    follows_a_good_call: bool = False


@dataclass(frozen=True)
class Step:
    """A place in a call where a fault can strike."""

    name: str
    words: str
    route: str
    before: list[Entry]  # the route's replies up to the fault
    after: list[Entry]  # the reply that was due, and those that follow it
    lasting_pace: Pace = _PATIENT
    plot: Plot = Plot()
    plays_stalls: bool = True
    faults: Collection[str] = tuple(FAULTS)


_SAVES = {"options": {"outputDir": "{dir}/out", "allowPrivateOrigins": ["{cdn}", "{stranger}"]}}
_HANDLE = {"handleVersion": 1, "verb": "image", "jobId": "job-7f3a", "origin": "{server}"}
_ONE_FACE: tuple[Face, ...] = ("function",)

_STEPS = (
    Step("sync_start", "The start of a sync verb", "sync start", [], [_DONE], _MEASURED, Plot(is_sync=True)),
    Step("start", "The start", "start", [], [_ACCEPTED], _MEASURED),
    Step(
        "second_call",
        "The start of a second call",
        "start",
        [],
        [_ACCEPTED],
        plot=Plot(faces=_ONE_FACE, follows_a_good_call=True),
        faults=("401", "429", "503", "close", "reset", "page"),
    ),
    Step("first_poll", "The first poll", "poll", [], [_DONE], _MEASURED, Plot(faces=_ONE_FACE), False),
    Step("later_poll", "The second poll", "poll", [_working()], [_DONE], _SHORT),
    Step(
        "resumed_poll",
        "The poll of a resumed job",
        "poll",
        [],
        [_DONE],
        _SHORT,
        Plot(needs=("recovery",), faces=_ONE_FACE, call={"op": "resume", "input": {"handle": _HANDLE}}),
    ),
    Step(
        "first_file",
        "The download of a job's first file",
        "first file",
        [],
        [_picture(40)],
        plot=Plot({"poll": [_working(), _DONE, _DONE_AGAIN]}, needs=("download",), call=_SAVES),
    ),
    Step(
        "second_file",
        "The download of a sync verb's second file",
        "second file",
        [],
        [_picture(200)],
        plot=Plot(is_sync=True, needs=("download",), faces=_ONE_FACE, call=_SAVES),
    ),
    Step(
        "refresh",
        "The poll that renews an expired URL",
        "poll",
        [_DONE],
        [_DONE_AGAIN],
        plot=Plot(
            {"first file": [_EXPIRED, _picture(40)]}, needs=("download",), faces=_ONE_FACE, call=_SAVES
        ),
    ),
)

# After these the server goes on listening. Each stands for a way in which a call ends.
_LISTENED_TO = {
    *("sync_start/503_once", "sync_start/reset_once", "sync_start/stall"),
    *("start/429_once", "start/500_once", "start/close_once", "start/page_once", "start/stall"),
    *("later_poll/404_lasting", "later_poll/503_once", "later_poll/503_lasting", "later_poll/reset_lasting"),
    *("later_poll/stall", "first_file/503_lasting", "first_file/403_lasting"),
    *("job/done", "job/done_at_once", "job/failed", "job/never_ends", "job/cancelled_by_the_caller"),
}


def _polls(*replies: Entry, **plot: Any) -> Plot:
    return Plot({"poll": list(replies)}, **plot)


def _ended(state: str, why: str) -> Entry:
    return _working(state, why=why)


def _cancelled_after(polls: int) -> Plot:
    return _polls(_working(), pace=_SHORT, call={"options": {"cancelAfterProgress": polls}})


_REFUSAL = {"body": {**_TEMPTING_ERROR, "code": 1001, "message": "The service is busy. Try again."}}
_LIKE_DONE = ("not_completed", "partially_completed", "completing", "success", "ready", "")
_SLOW = {"stallMs": 3_000}

_ENDINGS: Mapping[str, tuple[str, Plot]] = {
    "done": ("The job ends well.", Plot()),
    "done_at_once": ("A sync verb ends well.", Plot(is_sync=True)),
    "long": ("The job takes 40 polls.", _polls(*[_working()] * 40, _DONE)),
    "failed": ("The job fails, and has a preview.", _polls(_working(), _ended("failed", "Internal error."))),
    "failed_for_now": (
        "The job fails, and says to retry.",
        _polls(_ended("failed", "Timeout. Please retry.")),
    ),
    "failed_silently": ("The job fails with no reason.", _polls(_working(), _working("failed"))),
    "cancelled": ("The provider cancels the job.", _polls(_working(), _ended("cancelled", "Cancelled."))),
    "no_result": ("The job is done, with no result.", _polls(_working(), _says(state="completed"))),
    "empty_result": (
        "The job is done, with no file.",
        _polls(_working(), _says(state="completed", output=[])),
    ),
    "no_sync_result": ("A sync verb has no result.", Plot({"sync start": [_says()]}, is_sync=True)),
    "no_id": ("The start's reply has a preview, and no id.", Plot({"start": [_working("queued")]})),
    "no_status": ("No poll has a status.", _polls(_says(output=[_PREVIEW]), pace=_SHORT)),
    "unknown_status": ("Statuses only look like the end.", _polls(*map(_working, _LIKE_DONE), pace=_SHORT)),
    "never_ends": ("The job never ends.", _polls(_working(), pace=_MEASURED)),
    "never_starts": ("The job stays in the queue.", _polls(_working("queued"), pace=_SHORT)),
    "never_settles": (
        "The status keeps changing.",
        _polls(*[_working("queued"), _working()] * 60, pace=_SHORT),
    ),
    "start_refused": ("The start meets an envelope error.", Plot({"start": [_REFUSAL, _ACCEPTED]})),
    "sync_start_refused": (
        "A sync verb meets an envelope error.",
        Plot({"sync start": [_REFUSAL, _DONE]}, is_sync=True),
    ),
    "poll_refused": ("Polls meet an envelope error.", _polls(_working(), _REFUSAL, pace=_SHORT)),
    "slow_start": (
        "The start takes 3 s.",
        Plot({"start": [{**_ACCEPTED, **_SLOW}]}, Pace(2, 9_000), faces=_ONE_FACE),
    ),
    "slow_sync_start": (
        "A sync verb takes 3 s.",
        Plot({"sync start": [{**_DONE, **_SLOW}]}, Pace(2, 9_000), is_sync=True, faces=_ONE_FACE),
    ),
    "slow_poll": (
        "One poll takes five intervals.",
        _polls(
            {**_working(), "stallMs": 1_000}, *[_working()] * 3, _DONE, pace=Pace(200, 5_000), faces=_ONE_FACE
        ),
    ),
    "cancelled_by_the_caller": ("The caller cancels after one poll.", _cancelled_after(1)),
    "cancelled_by_the_caller_later": ("The caller cancels after three polls.", _cancelled_after(3)),
}


@functools.cache
def sweep() -> tuple[Case, ...]:
    cases = [_case(f"job/{name}", words, plot) for name, (words, plot) in _ENDINGS.items()]
    for step in _STEPS:
        cases += [case for name in step.faults for case in _strikes(step, FAULTS[name])]
        cases += _faults_behind_a_redirect(step)
    return tuple(cases)


def _spoilt(step: Step, fault: Fault) -> Entry:
    origin, path, _ = _ROUTES[step.route]
    error_body = _TEMPTING_ERROR if origin == "server" else _ERROR
    elsewhere = "http://{stranger.host}" + path.replace("*", "")
    return fault.spoil(Moment(step.after[0], error_body, elsewhere))


def _faults_behind_a_redirect(step: Step) -> Iterator[Case]:
    """They look like the provider's own, but come from a stranger, and say nothing of the first request."""
    replies = {
        **step.plot.replies,
        step.route: [*step.before, _spoilt(step, FAULTS["303_elsewhere"]), *step.after],
    }
    plots = {
        f"303_then_{name}": replace(
            step.plot, replies={**replies, "elsewhere": [_spoilt(step, FAULTS[name])]}
        )
        for name in ("401", "429", "reset")
    }
    plots["303_then_refused"] = replace(
        step.plot, replies={**replies, "elsewhere": step.after}, down=("stranger",)
    )
    for name, plot in plots.items():
        yield _case(f"{step.name}/{name}", f"{step.words} is redirected to an origin that fails.", plot)


def _strikes(step: Step, fault: Fault) -> Iterator[Case]:
    spoilt = _spoilt(step, fault)

    def struck(suffix: str, words: str, after: list[Entry], pace: Pace, needs: tuple[str, ...] = ()) -> Case:
        replies = {**step.plot.replies, step.route: [*step.before, spoilt, *after]}
        if fault.kind == "redirect":
            replies["elsewhere"] = step.after
        plot = replace(step.plot, replies=replies, pace=pace, needs=step.plot.needs + needs)
        return _case(f"{step.name}/{fault.name}{suffix}", f"{step.words} meets {fault.words}{words}.", plot)

    if fault.kind != "stall":
        yield struck("_once", ", once", step.after, _PATIENT)
        # No short deadline covers a file, so a port may back off for minutes.
        may_take_long = step.name == "refresh" or (
            "download" in step.plot.needs and "retry_after" in fault.name
        )
        yield struck("_lasting", ", every time", [], step.lasting_pace, ("clock",) if may_take_long else ())
    elif "download" not in step.plot.needs:
        if step.plays_stalls:
            yield struck("", "", [], _SHORT)
    elif fault.name != "trickle":  # a file has ten minutes: only a clock can pass them, and not byte by byte
        yield struck("", "", [], _SHORT, needs=("clock",))


def _routes(replies: Mapping[str, list[Entry]]) -> list[JsonObject]:
    routes = [
        {"origin": origin, "path": path, "replies": replies.get(route, good)}
        for route, (origin, path, good) in _ROUTES.items()
    ]
    if "elsewhere" in replies:
        routes.append({"origin": "stranger", "path": "*", "replies": replies["elsewhere"]})
    return routes


def _case(name: str, note: str, plot: Plot) -> Case:
    call = {"op": "generate", "verb": "image", "env": _ENV, "anyOutcome": True, **plot.call}
    calls = [call | {"args": {"prompt": "a fox"}, "routes": _routes(plot.replies)}]
    if name in _LISTENED_TO:
        calls[0]["listenMs"] = LISTEN_MS
    if plot.follows_a_good_call:
        calls.insert(0, call | {"args": {"prompt": "an owl"}, "routes": _routes({})})
    # The second style is for the port that falls back to it, and so pays twice.
    styles = [_style(f"{{server}}/{prefix}", plot) for prefix in ("v1", "backup")]
    case_id = f"{plot.needs[0]}/sweep/{name}"
    return Case(
        case_id, BUNDLED, with_needs(plot.needs), (), styles, calls, plot.faces, down=plot.down, note=note
    )


def _style(base_url: str, plot: Plot) -> JsonObject:
    times = {"intervalMs": plot.pace.interval_ms, "timeoutMs": plot.pace.timeout_ms}
    entry: JsonObject = {"mode": "sync", "start": {"path": "/draw"}, "poll": times}
    if not plot.is_sync:
        poll = {"path": "/jobs/{id}", "statusPath": "state", "errorPath": "why", **times}
        poll |= {"done": ["completed"], "failed": ["failed", "cancelled"]}
        entry = {"mode": "async", "start": {"path": "/jobs"}, "idPath": "id", "poll": poll}
    return {
        "baseUrl": base_url,
        "headers": {"Authorization": "Bearer ${SWEEP_KEY}", "X-Api-Key": "${SWEEP_SECOND_KEY}"},
        "errorEnvelope": {"codePath": "code", "okValues": [0], "messagePath": "message"},
        "verbs": {"image": {"kind": "image", "args": {"prompt": "prompt"}, "resultPath": "output", **entry}},
    }
