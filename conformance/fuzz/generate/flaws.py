"""One flaw for a valid style, which must then be refused."""

from typing import Any

from ...casefile.case import JsonObject
from .picking import Picker
from .styles import VERBS, Provider, plain_entry
from .values import ABSENT

# A place (`verb` is the entry), and values that are wrong there.
# fmt: off
_FLAWS: dict[str, tuple[Any, ...]] = {
    "baseUrl": (ABSENT, 7, "", "/v1", "{server}?a=1", "{server}/v1#a", "{server}/a b", "{server}?"),
    "verbs": (ABSENT, [], None), "verbs.paint": ({},), "verbs.constructor": ({},),
    "baseURL": ("a",), "constructor": (1,), "headers.X-Bad": (1, None, "a\nb", "a\r", "a\n", "é", "\x7f", "\x00"),
    "headers.a b": ("a",), "headers.a:": ("a",), "headers.a\n": ("a",), "headers.content-LENGTH": ("1",),
    "headers.transfer-encoding": ("chunked",),
    "headers": ({"X-Twice": "a", "x-twice": "b"}, {"x-twice": "a", "X-TWICE": "b"}, [], None),
    "errorEnvelope": ([], None), "errorEnvelope.codePath": (ABSENT, 1), "errorEnvelope.okValues": (ABSENT, 0, {}),
    "errorEnvelope.messagePath": (1, None), "errorEnvelope.okvalues": ([],),
    "auth.env": (ABSENT, [], "AUTH", ["1A"], ["A-B"], [1], ["A\n"]), "auth.header": ("", "a b", "Content-Length"),
    "auth.prefix": ("a\n", 1), "auth.optional": ("true", 1, None), "auth.Env": (1,),
    "authOrigins": ("{cdn}", ["{cdn}/"], ["{cdn}/a"], ["{cdn}?a"], ["*"], [1], ["{cdn}\n"]),
    "verb.mode": (ABSENT, "Sync", "", None), "verb.kind": (ABSENT, "file", "constructor", "Image"),
    "verb.start": (ABSENT, "/jobs"), "verb.start.method": ("GET", "head", "Get", "", "PO ST", "POST\n", "M-SEARCH", 1),
    "verb.start.path": (ABSENT, "", "?a/b", "/a b", "/a#b", "/é", "/a\n", "/\x7f", 1),
    "verb.start.Path": ("/a",),
    "verb.defaults": ([], None, "a"), "verb.args": (ABSENT, [], None),
    "verb.resultPath": (ABSENT, 0, None, "a" * 1001),
    "verb.args.wrong": (1, None, "a.10000", "10000", "a.010000.b", "a" + ".a" * 64), "verb.resultpath": ("a",),
    "verb.poll.intervalMs": (1.5, "1", True), "verb.poll.timeoutMs": (1000.5, "1000", False), "verb.poll.every": (1,),
}
_ASYNC_FLAWS: dict[str, tuple[Any, ...]] = {
    "verb.idPath": (ABSENT, 1), "verb.poll": (ABSENT, []), "verb.poll.method": ("", "G T", 1),
    "verb.poll.path": (ABSENT, "/jobs", "?/{id}", "/{ID}", "/{id}#a", "/{id} ", "/{id}\n"),
    "verb.poll.statusPath": (ABSENT, 1),
    "verb.poll.done": ("ok", [1], None), "verb.poll.failed": ("error", [None]), "verb.poll.errorPath": (1, None),
}
# fmt: on
_SOUND: dict[str, JsonObject] = {
    "errorEnvelope": {"codePath": "a", "okValues": []},
    "auth": {"env": ["AUTH"]},
}


def spoil(pick: Picker, main: Provider) -> list[str]:
    """Break the style. Returns what the error's message must name."""
    if not pick.has("safety") or not pick.chance(0.95, "FORM-1"):
        pick.about("STYLE-2")
        main.entry["args"][pick.one(("extra", "prompt", 'a"b'))] = ""
        return []
    entry = main.entry
    if pick.chance(0.2):
        other = pick.one([verb for verb in VERBS if verb != main.verb])
        entry = main.style["verbs"][other] = plain_entry(pick, other)
    flaws = _FLAWS | (_ASYNC_FLAWS if entry["mode"] == "async" else {})
    place, value = pick.one([(place, value) for place, wrong in flaws.items() for value in wrong])
    *parents, key = place.split(".")
    home = main.style
    for parent in parents:
        home = entry if parent == "verb" else home.setdefault(parent, dict(_SOUND.get(parent, {})))
    home[key] = value
    if value is ABSENT:
        del home[key]
    # How an odd name is quoted, and which of two equal headers is named, is the port's own affair.
    return [key] if key.replace("-", "").isalpha() and key != "headers" else []
