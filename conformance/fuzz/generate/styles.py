"""Valid styles: the one that a case is about, and others around it."""

from dataclasses import dataclass
from typing import Any

from ...casefile.case import JsonObject
from . import values
from .picking import Picker

# Each verb's canonical arguments, and how many of them, from the first, are required.
VERBS: dict[str, tuple[tuple[str, ...], int]] = {
    "image": (("prompt", "width", "height", "aspectRatio", "seed"), 1),
    "video": (("prompt", "image", "seconds", "aspectRatio"), 1),
    "speech": (("text", "voice"), 1),
    "transcribe": (("audio",), 1),
    "cloneVoice": (("name", "samples"), 2),
    "talking": (("image", "audio"), 2),
}
MISSORTED = (("😀", "～"), ("extra", "Z"), ("9", "10"))  # by UTF-16, by a locale, and as numbers
SHORT_KEY = "Q7Z"  # a secret only as the value of `auth`
# fmt: off
OTHER_NAMES = ("extra", "Z", "10", "9", "～", "😀", "constructor", "toString", "providerOptions", 'a"\\$&', "a.b", "")
_START_PATHS = (
    "/", "//jobs", "/jobs/", "/a//b", "/a%2Fb%2f%7e%41", "/jobs?x=1&y=%20+z", "/jobs?u=/a//b/", "/a:b@c;d=e,f", "/$KEY",
    "/a!*'()?q='x'", "/v1.2/..a/.b",
)
_POLL_PATHS = ("/{id}", "/jobs?id={id}", "/a/{id}/of/{id}?b={id}", "/a%2f/{id}/", "//a/{id}.json", "/$1/{id}{id}")
_TEMPLATES = (
    "Bearer ${KEY}", "k=${KEY};${KEY};${other_2}", "a ${UNSET}", "a${UNSET}b ${_3}", "$KEY ${1A} ${A-B} ${KEY:-x} ${}",
    "a $${KEY}} ${${KEY}} ${ KEY} ${KEY", "a ${key} ${constructor}${__proto__}${PATH}${HOME}", "a  b\tc, \"d\" %41",
)
_STATUSES = ("Done", "1", "42", "1.5", "1e-7", "9007199254740993", "true", "null", "é", " ok", "constructor", "0")
_OK_VALUES: tuple[Any, ...] = (
    0, 1, "0", "", "ok", True, False, None, 200, 1.5, 2**53, 2**53 + 1, 10**21, [], {}, [0], [1, 2], {"a": 1, "b": [0]},
)
# fmt: on


@dataclass(frozen=True)
class Provider:
    """The style that the calls go to, and its verb."""

    style: JsonObject
    verb: str
    wrapper: str  # what every path into a reply starts with

    @property
    def entry(self) -> JsonObject:
        entry: JsonObject = self.style["verbs"][self.verb]
        return entry

    @property
    def poll(self) -> JsonObject:
        poll: JsonObject = self.entry.get("poll", {})
        return poll

    def time(self, key: str) -> int:
        written: int = self.poll.get(key, 0)
        return written if written > 0 else {"intervalMs": 5_000, "timeoutMs": 600_000}[key]


def given(**fields: Any) -> JsonObject:
    return {key: value for key, value in fields.items() if value is not None}


def provider(pick: Picker, *, calm: float = 1, saves: bool = False) -> Provider:
    """A `calm` under 1 makes oddities rarer, for cases whose subject comes late in the call."""
    verb = pick.one(list(VERBS), "VERB-1")
    wrapper = pick.mostly("", 0.15, ("data.", "0.", "."), "PATH-1")
    entry = _entry(pick, verb, wrapper, calm, saves)
    style = given(
        baseUrl="{server}" + pick.mostly("", 0.4, ("/", "///", "/v1", "/v1/", "/a%2fb//v1//"), "REQ-1"),
        headers=dict(pick.some(0.65, 3, lambda: _header(pick), "REQ-5")) or None,
        errorEnvelope=pick.maybe(0.45, lambda: _envelope(pick, wrapper), "ENVELOPE-1"),
        verbs={verb: entry},
    )
    if pick.has("safety"):
        trusted: tuple[list[str], ...] = (["{cdn}"], ["{stranger}"], ["{cdn}", "{stranger}"], [])
        style |= given(
            auth=pick.maybe(0.5, lambda: _auth(pick), "AUTH-1"),
            authOrigins=pick.maybe(0.3, lambda: pick.one(trusted), "AUTH-3"),
        )
    if "auth" in style and "idPath" in entry and pick.chance(0.35, "REDACT-1"):
        entry["poll"] |= {"done": [f"ok-{SHORT_KEY}", "ok"], "failed": [f"error-{SHORT_KEY}"]}
    homes = [style, entry, entry["start"], entry.get("poll"), style.get("errorEnvelope")]
    homes += [style["verbs"], style.get("auth"), entry.get("cancel")] if pick.has("safety") else []
    for home in pick.some(0.2, 2, lambda: pick.one([home for home in homes if home]), "STYLE-1"):
        home[pick.one(("_note", "$comment", "_", "$"))] = pick.one(("a note", {"path": ""}, None))
    return Provider(style, verb, wrapper)


def with_neighbours(pick: Picker, main: Provider) -> list[JsonObject]:
    """The list of styles, in which the main one is the first that has its verb."""

    def neighbour(verbs: list[str]) -> JsonObject:
        entries = {verb: plain_entry(pick, verb) for verb in pick.some(0.8, 3, lambda: pick.one(verbs))}
        envelope = {"codePath": "", "okValues": []}
        return {"baseUrl": "{cdn}", "headers": {"X-Next": "n"}, "errorEnvelope": envelope, "verbs": entries}

    others = [verb for verb in VERBS if verb != main.verb]
    before = pick.some(0.15, 2, lambda: neighbour(others), "ROUTE-1")
    return [
        *before,
        main.style,
        *pick.some(0.15, 2, lambda: neighbour([main.verb, *VERBS]), "ROUTE-1 ROUTE-2"),
    ]


def plain_entry(pick: Picker, verb: str) -> JsonObject:
    names = pick.some(0.8, 6, lambda: pick.one((*VERBS[verb][0] * 3, "extra", "voice", "prompt")))
    mapped = dict.fromkeys(names, "a")
    return {"mode": "sync", "kind": "text", "start": {"path": "/next"}, "args": mapped, "resultPath": "a"}


def _entry(pick: Picker, verb: str, wrapper: str, calm: float, saves: bool) -> JsonObject:
    def path(root: str) -> str:
        return wrapper + root + (pick.maybe(calm, lambda: values.read_tail(pick)) or "")

    is_async = pick.chance(0.85 if pick.has("recovery") else 0.6)
    names = (*VERBS[verb][0] * 3, *OTHER_NAMES)
    kinds = ("image", "video", "audio")
    entry = given(
        mode="async" if is_async else "sync",
        kind="text" if pick.chance(0.03 if saves else 0.3, "RESULT-3") else pick.one(kinds, "RESULT-7"),
        start=given(
            method=pick.mostly(None, 0.25, ("put", "PATCH", "Post", "delete", "OPTIONS"), "REQ-2"),
            path=pick.mostly("/jobs", 0.3, _START_PATHS, "REQ-1"),
        ),
        defaults=pick.maybe(0.5 * calm, lambda: values.record(pick), "ARG-1"),
        args=dict(pick.some(0.8 * calm, 5, lambda: (pick.one(names), values.written_path(pick)), "PATH-5")),
        resultPath="" if not is_async and pick.chance(0.08, "PATH-1") else path("out"),
    )
    pair = pick.mostly((), 0.12 * calm, MISSORTED, "ARG-6")
    entry["args"] |= dict.fromkeys(pair, "a")
    times = _times(pick)
    if not is_async:
        return entry | ({"poll": times} if times and (saves or pick.has("clock")) else {})
    methods = ("post", "Get", "PUT", "delete")
    entry["idPath"] = "" if pick.chance(0.05, "PATH-1") else path("id")
    entry["poll"] = times | given(
        method=pick.mostly(None, 0.25, methods, "REQ-2 REQ-4"),
        path=pick.mostly("/jobs/{id}", 0.35, _POLL_PATHS, "ID-4"),
        statusPath=path("state"),
        done=None if pick.chance(0.03) else ["ok", *pick.some(0.4, 2, lambda: pick.one(_STATUSES), "POLL-4")],
        failed=pick.maybe(0.7, lambda: ["error", *pick.some(0.4, 2, lambda: pick.one(("ok", *_STATUSES)))]),
        errorPath=pick.maybe(0.8, lambda: "" if pick.chance(0.1) else path("why")),
    )
    if pick.has("recovery") and pick.chance(0.85):
        where = pick.mostly("/jobs/{id}/cancel", 0.3, _POLL_PATHS, "STOP-3")
        entry["cancel"] = given(method=pick.mostly(None, 0.4, methods, "STOP-3"), path=where)
    return entry


def _times(pick: Picker) -> JsonObject:
    if not pick.has("clock"):
        return {"intervalMs": 1}
    interval = pick.one((1000, None, 0, -5, 1, 250, 1500, 7000, 200_000), "POLL-1")
    step = interval if interval and interval > 0 else 5000
    near = [max(1, rounds * step + off) for rounds in (1, 2, 3, 5) for off in (0, 1, -1, step // 2)]
    timeout = pick.mostly(None, 0.4, (*near, 0, -1, 900_000, 2**31 - 1), "TIME-1")
    return given(intervalMs=interval, timeoutMs=timeout)


def _header(pick: Picker) -> tuple[str, str]:
    name = pick.one(("X-Key", "Authorization", "x-other", "Accept", "user-agent", "content-TYPE", "X-$KEY"))
    if name == "content-TYPE":
        pick.about("REQ-6")
        return name, pick.one(("application/vnd.a+json", "application/json; charset=utf-8"))
    if name in ("Accept", "user-agent"):
        return name, "text/x-style"
    return name, pick.one((_TEMPLATES[0], *_TEMPLATES), "ENV-1")


def _envelope(pick: Picker, wrapper: str) -> JsonObject:
    return given(
        codePath=f"{wrapper}code{values.read_tail(pick)}",
        okValues=pick.some(0.85, 3, lambda: pick.one(_OK_VALUES)),
        messagePath=pick.maybe(
            0.8, lambda: "" if pick.chance(0.1) else f"{wrapper}say{values.read_tail(pick)}"
        ),
    )


def _auth(pick: Picker) -> JsonObject:
    return given(
        env=pick.one((["AUTH"], ["AUTH", "SPARE"], ["SPARE", "constructor", "AUTH"])),
        header=pick.mostly(None, 0.5, ("x-key", "X-Auth", "authorization")),
        prefix=pick.mostly(None, 0.6, ("Bearer ", "", "Key=", "${KEY} ")),
        optional=pick.mostly(None, 0.4, (True, False)),
    )
