"""Which verb and style a command line means."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mediaconform import styles as bundled
from mediaconform.conformance.casefile.sharing import merge_patch
from mediaconform.conformance.errors import UsageError
from mediaconform.reference.core.http import origin_text
from mediaconform.reference.core.values import JsonObject
from mediaconform.reference.core.verbs import VERBS
from mediaconform.reference.engine import create_media, load_style
from mediaconform.reference.safety.credentials import BASE_URL, is_base_url
from mediaconform.reference.style import read_style

from .keys import keys_of

IMAGE_TOOL = "image_generate"
GOVERNED_TOOLS = ("image.generate", "video.generate")
STEPS = ("start", "upload", "poll", "queue", "result", "cancel")
_ORIGIN = re.compile(r"(?i)^https?://[^/?#]+")


def verb_named(name: str) -> str:
    for verb, known in VERBS.items():
        if name in (verb, known.tool):
            return verb
    tools = ", ".join([*(known.tool for known in VERBS.values()), IMAGE_TOOL, *GOVERNED_TOOLS])
    raise UsageError(f'"{name}" is neither a verb ({", ".join(VERBS)}) nor a tool ({tools}).')


def checked_style(source: str) -> JsonObject:
    if not bundled.find(source).exists():
        raise UsageError(f'"{source}" is neither a file nor a bundled style ({", ".join(bundled.names())}).')
    return create_media(source).styles[0].document


def verbs_of(style: JsonObject) -> list[str]:
    return [verb for verb in VERBS if verb in style["verbs"]]


def only_style_for(verb: str, env: Mapping[str, str], handle: JsonObject | None) -> str:
    """The bundled style that leaves no doubt: the one with the job's origin, or the only one with its key."""
    able = {name: style for name in bundled.names() if verb in (style := load_style(name))["verbs"]}
    if handle:
        fitting = [
            name for name in able if read_style(able[name]).for_job(verb, handle["jobId"], handle["origin"])
        ]
        problem = "the handle does not tell which style started the job"
    else:
        keys = {name: keys_of(style, env) for name, style in able.items()}
        fitting = [name for name in able if keys[name].present and not keys[name].missing]
        problem = (
            f"{' and '.join(fitting)} all have keys" if fitting else f"no style for {verb} has its key set"
        )
    if len(fitting) != 1:
        names = f", or one of: {', '.join(able)}" if able else ""
        raise UsageError(f"{problem}. Give --style with a style's file{names}.")
    return fitting[0]


def lasting_name(source: str) -> str:
    """A name for the style that holds in any folder."""
    return source if source in bundled.names() else str(Path(source).absolute())


def adjusted(style: JsonObject, verb: str, base_url: str | None, timeout_seconds: float | None) -> JsonObject:
    if verb not in style["verbs"]:
        raise UsageError(f"this style has no {verb}. It has: {', '.join(verbs_of(style)) or 'no verb'}.")
    entry = style["verbs"][verb]
    if timeout_seconds:
        entry = merge_patch(entry, {"poll": {"timeoutMs": max(1, round(timeout_seconds * 1000))}})
    if base_url is not None:
        if not is_base_url(base_url):
            raise UsageError(f"--base-url must be {BASE_URL}, such as http://127.0.0.1:8080/v1.")
        # Someone who names another server does not expect an upload to reach the real one.
        entry = entry | {key: _moved(entry[key], origin_text(base_url)) for key in STEPS if key in entry}
    return {**style, "baseUrl": base_url or style["baseUrl"], "verbs": {verb: entry}}


def for_call(style: JsonObject, verb: str, handle: JsonObject | None) -> JsonObject:
    """With the one API that the call will speak, so that a recording knows its key and has no other."""
    if handle and (found := read_style(style).for_job(verb, handle["jobId"], handle["origin"])):
        style = found.document
    return style | {"verbs": {verb: merge_patch(style["verbs"][verb], {"earlier": None})}}


def _moved(step: Any, origin: str) -> Any:
    if isinstance(step, list):
        return [_moved(item, origin) for item in step]
    if isinstance(step, dict) and isinstance(step.get("url"), str) and _ORIGIN.match(step["url"]):
        return {**step, "url": _ORIGIN.sub(lambda _: origin, step["url"])}
    return step
