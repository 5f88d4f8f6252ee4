"""What a caller gives: arguments, variables and options, with at times a reason to refuse the call."""

from typing import Any

from ...casefile.case import JsonObject
from . import values
from .picking import Picker
from .styles import MISSORTED, OTHER_NAMES, SHORT_KEY, VERBS, Provider

_INTEGERS = ("width", "height", "seed", "seconds")
_OVERLAPPING = ("sk-Live/Key+01", "sk-Live/Key+01-Longer")
# fmt: off
_VARIABLES = (
    "sk-Live/Key+01", "Qz7-Kx9", "Qz7-Kx9W", " Qz7-Kx9 ", " Qz7-Kx9W\t", "", "${other_2}", "$&$1\\1$$Q",
    'Qz"7\\K x9.*(W', "sk-Live/Key+01-Longer", "Qz7%41Kx9W",
)
_KEYS = (
    "sk-Auth/Key=02", SHORT_KEY, " sk-Auth/Key=02\n", "sk-Live/Key+01-Longer", "sk-Live/", f"\t{SHORT_KEY} ",
    "${KEY}$&Q",
)
_BAD_OPTIONS: tuple[tuple[str, Any], ...] = (
    *(("maxResponseBytes", wrong) for wrong in (0, -1, 1.5, "9", True)),
    *(("maxDownloadBytes", wrong) for wrong in (0, -1, 1.5, "9", True)),
    *(("outputDir", wrong) for wrong in ("", 7, ["a"])),
    *(("allowPrivateOrigins", wrong) for wrong in ("{cdn}", [1], ["cdn"], [""])),
)
# fmt: on


def arguments(pick: Picker, main: Provider) -> JsonObject:
    canonical, required = VERBS[main.verb]
    args = {}
    for name in main.entry["args"]:
        if name in canonical[:required] or pick.chance(0.85):
            args[name] = pick.part(lambda name=name: _argument(pick, name, canonical))  # type: ignore[misc]
    name = pick.mostly(None, 0.12, (*canonical[required:], *OTHER_NAMES), "ARG-4")
    return args if name is None else args | {name: None}


def _argument(pick: Picker, name: str, canonical: tuple[str, ...]) -> Any:
    if name not in canonical:
        pick.about("ARG-7")
        return values.data(pick)
    if name in _INTEGERS:
        return pick.one((*values.WHOLE, *((5.0, 1e21) if pick.has("safety") else ())), "JSON-1")
    if name == "samples":
        return pick.some(0.6, 2, lambda: pick.one(("{cdn}/a.wav", "")))
    return pick.one(values.TEXTS, "ARG-5")


def environment(pick: Picker, main: Provider) -> dict[str, str]:
    written = str(main.style.get("headers"))
    names = [name for name in ("KEY", "other_2", "_3") if name in written and pick.chance(0.9)]
    env = {name: pick.one(_VARIABLES, "ENV-3") for name in names}
    if auth := main.style.get("auth"):
        if not (auth.get("optional") and pick.chance(0.5, "AUTH-2")):
            env["AUTH"] = pick.one(_KEYS, "AUTH-1")
        if "SPARE" in auth["env"] and pick.chance(0.7, "AUTH-1"):
            env["SPARE"] = pick.one(("", " \t", "sk-Spare-03"))
    if "KEY" in env and "AUTH" in env and pick.chance(0.3, "REDACT-2"):
        env["KEY"], env["AUTH"] = pick.one((_OVERLAPPING, _OVERLAPPING[::-1]))
    return env


def echoable(main: Provider, env: dict[str, str]) -> list[str]:
    """Values that surely went into a header: the secrets, and those too short to be one."""
    auth = main.style.get("auth", {})
    keys = [key for name in auth.get("env", ()) if (key := env.get(name, "").strip())][:1]
    replaced = auth.get("header", "Authorization").lower() if keys else None
    sent = [text for name, text in main.style.get("headers", {}).items() if name.lower() != replaced]
    used = [value.strip() for name, value in env.items() if any(f"${{{name}}}" in text for text in sent)]
    return keys + [value for value in used if value]


def spoil(pick: Picker, main: Provider, call: JsonObject) -> None:
    """Give a reason to refuse the call, and a second one only where the specs say which comes first."""
    reasons = ("arguments", "key", "header", "option", "arguments", "arguments")
    reason = pick.one(reasons[: None if pick.has("safety") else 1])
    if reason == "key":
        drop_key(pick, main, call)
    elif reason == "option":
        pick.about("OPT-1")
        call["options"].update([pick.one(_BAD_OPTIONS[: None if pick.has("download") else 5])])
    elif reason == "header":
        _spoil_header(pick, main, call)
    else:
        _spoil_arguments(pick, main, call)


def _spoil_header(pick: Picker, main: Provider, call: JsonObject) -> None:
    if names := [
        name for name in ("AUTH", "KEY") if call["env"].get(name, "").strip() in echoable(main, call["env"])
    ]:
        pick.about("CHECK-3")
        wrong = ("Qz7\nKx9W-1", "Qz7\rKx9W-1", "Qz7éKx9W-1", "Qz7\x7fKx9W-1", "Qz7\x01Kx9W-1", "Qz7-Kx9W-1\n")
        call["env"][pick.one(names)] = pick.one(wrong)


def _spoil_arguments(pick: Picker, main: Provider, call: JsonObject) -> None:
    canonical, required = VERBS[main.verb]
    args, mapped = call["args"], main.entry["args"]
    if pick.has("safety") and (names := [name for name in canonical if name in mapped]) and pick.chance(0.7):
        name = pick.one(names)
        wrong: tuple[Any, ...] = (
            (1.5, "5", True, False, "", [1]) if name in _INTEGERS
            else ("a", [1], ["a", None], [["a"]], {}, "") if name == "samples"
            else (0, False, ["a"], {}, 2**64)
        )  # fmt: skip
        if name in canonical[:required] and pick.chance(0.4, "CHECK-1"):
            call["_names"]["invalid_argument"] = [name]
            del args[name]
            args |= {name: None} if pick.chance(0.5) else {}
        else:
            pick.about("CHECK-2")
            args[name] = pick.one(wrong)
    unmapped = [name for name in (*OTHER_NAMES, "__proto__", "～", "😀", *canonical) if name not in mapped]
    share = 0.5 if pick.has("safety") else 0.8
    for name in pick.some(share, 4, lambda: pick.one(unmapped), "ARG-2 ARG-3"):
        args[name] = pick.one(("x", 0, False, "", []))
    pair = pick.mostly((), 0.25, MISSORTED, "ARG-3")
    args |= {name: "x" for name in pair if name not in mapped}
    if pick.chance(0.3):
        drop_key(pick, main, call)


def drop_key(pick: Picker, main: Provider, call: JsonObject) -> None:
    if auth := main.style.get("auth"):
        pick.about("AUTH-2")
        call["env"] = {name: pick.one(("", " \t")) for name in auth["env"] if pick.chance(0.5)}
        call["_names"]["missing_credential"] = auth["env"]
