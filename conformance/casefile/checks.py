"""What a schema cannot say about a case: that it stays on loopback and in its folder, and that it can fail."""

import ipaddress
import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from mediaconform.fake_server.script import ORIGINS
from mediaconform.fake_server.templates import GENERATORS, fill
from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError, Location

from ..judge.matching import is_matcher
from .call import OUTCOMES
from .case import JsonObject

_PLACEHOLDER = re.compile(r"\{(server|cdn|stranger)\}")
_SOME_ORIGINS = dict.fromkeys(ORIGINS, "http://127.0.0.1:1")
_HOST = re.compile(r"\{(server|cdn|stranger)\.host\}")
_STEP_KEYS = {"start", "poll", "cancel", "upload", "queue", "result", "link", "earlier"}
_DATA_KEYS = {"defaults", "params", "json", "set", "query", "headers", "capture"}
_MAX_PATH_BYTES = 800  # macOS takes 1,024, with the temporary folder
_USE_PLACEHOLDER = "Start it with {server}, {cdn} or {stranger}"


def check_style(style: Any, file: Path, location: Location, *, may_be_invalid: bool) -> None:
    if not may_be_invalid:
        schema.check("style", fill(style, _SOME_ORIGINS, {}), file, location)
        for below, entry in _objects(style["verbs"], (*location, "verbs")):
            if below[len(location) + 2 :] == ("args",) and "" in entry.values():
                raise DocumentError(file, below, "a path is empty", "Give a path, or expect a styleError")
    base = style.get("baseUrl") if isinstance(style, dict) else None
    if not isinstance(base, str):
        return
    if not _stays_on_loopback(base) or not (may_be_invalid or re.match(r"(?i)\{\w+\}|https?://", base)):
        raise DocumentError(file, (*location, "baseUrl"), f'"{base}" is not on loopback', _USE_PLACEHOLDER)
    for below, step in _objects(style.get("verbs"), (*location, "verbs")):
        if _DATA_KEYS & set(below[len(location) :]) or not _STEP_KEYS & set(below[-2:]):
            continue
        for key, prefix in (("path", base.rstrip("/")), ("url", ""), ("baseUrl", "")):
            text = step.get(key)
            if isinstance(text, str) and (key != "path" or text[:1] != "/"):
                _require_loopback(prefix + text, file, (*below, key))


def check_call(call: JsonObject, file: Path, location: Location, *, downloads: bool, draft: bool) -> None:
    outcomes = [key for key in OUTCOMES if key in call]
    if len(outcomes) > 1 or not (outcomes or draft):
        problem = f"it has {' and '.join(outcomes) or 'no expected outcome'}"
        raise DocumentError(
            file, location, problem, "Give exactly one of result, error, killed and anyOutcome"
        )
    if call["op"] == "generate" and "verb" not in call:
        raise DocumentError(file, location, '"verb" is missing', "Add it, or give another op")
    for key in ("script", "routes"):
        for below, found in _objects(call.get(key), (*location, key)):
            headers = found.get("headers")
            for name, value in headers.items() if isinstance(headers, dict) else ():
                if name.lower() == "location" and isinstance(value, str):
                    _require_loopback(value, file, (*below, "headers", name))
    # With `download` a port fetches what the replies name, and with `wire` what the arguments name too.
    for key in ("script", "routes", "args", "input") if downloads else ():
        named = {"captures": _captures(call)} if key == "input" else call.get(key)
        for url in re.findall(r'(?i)(?<=")https?://[^"\\\s]+', json.dumps(named)):
            _require_loopback(url, file, (*location, key))
    if '"$' in json.dumps(call):
        for below, found in _objects(call, location):
            _check_special(found, file, below)


def check_files(files: JsonObject, file: Path, location: Location) -> None:
    for name, entry in files.items():
        path = PurePosixPath(name)
        under_a_file = any("folder" not in files.get(str(parent), ["folder"]) for parent in path.parents)
        if path.is_absolute() or ".." in path.parts or str(path) != name or not path.name or under_a_file:
            next_step = "Give a plain relative path, not below a file or a link"
            raise DocumentError(file, (*location, name), "this path is not inside {dir}", next_step)
        if not _fits_a_file_system(name) or not _fits_a_file_system(entry.get("symlink", "")):
            next_step = f"Keep each name under 256 bytes and the path under {_MAX_PATH_BYTES}, with no NUL"
            raise DocumentError(file, (*location, name[:80]), "no file system takes this path", next_step)
        for below, found in _objects(entry, (*location, name)):
            _check_special(found, file, below)


def _fits_a_file_system(path: str) -> bool:
    data = path.encode(errors="surrogatepass")
    return b"\0" not in data and len(data) < _MAX_PATH_BYTES and max(map(len, data.split(b"/"))) < 256


def _captures(call: JsonObject) -> list[Any]:
    """A handle's origin is only compared, but its captures are requested."""
    return [found.get("captures") for _, found in _objects(call.get("input"), ())]


def _check_special(found: JsonObject, file: Path, location: Location) -> None:
    if len(found) == 1 and (key := next(iter(found))) in GENERATORS:
        schema.check("cases#content", found[key], file, (*location, key))
    elif is_matcher(found) or list(found) == ["$from"]:
        schema.check("cases#matcher", found, file, location)
        try:
            re.compile(found.get("$matches", ""))
        except re.error as error:
            raise DocumentError(file, location, f"bad regular expression: {error}", "Mend it") from None


def _require_loopback(url: str, file: Path, location: Location) -> None:
    if not _stays_on_loopback(url):
        raise DocumentError(file, location, f'"{url}" is not on loopback', _USE_PLACEHOLDER)


def _stays_on_loopback(url: str) -> bool:
    """True if it names a loopback host, or no host at all."""
    # Browsers' URL parsers, and so JavaScript's, read a backslash as a slash and skip extra slashes.
    url = _HOST.sub("127.0.0.1:1", _PLACEHOLDER.sub("http://127.0.0.1:1", url.strip())).replace("\\", "/")
    try:
        host = urlsplit(re.sub(r"(?i)^(https?:)/*|^//+", r"\1//", url)).hostname
    except ValueError:
        return True
    try:
        return host in (None, "localhost") or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _objects(value: Any, location: Location) -> Iterator[tuple[Location, JsonObject]]:
    if isinstance(value, dict):
        yield location, value
    for key, item in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        if isinstance(item, dict | list):
            yield from _objects(item, (*location, key))
