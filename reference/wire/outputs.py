"""From a final reply to the files that it offers. Nothing here does I/O."""

from typing import Any, cast

from ..core import paths
from ..core.errors import MediaError
from ..core.results import KINDS, MediaFile, mime_type_of
from ..core.style import Api
from ..core.values import JsonObject
from ..download.guard import HTTP, absolute
from ..download.inline import decoded, is_base64_media, is_whole_media
from .entry import Output, WireEntry
from .selectors import Reading, Selector
from .steps import url_of
from .templates import Scope


def items_in(output: Output, reply: Reading) -> list[Reading]:
    """Those that are neither skipped nor flagged."""
    flags = paths.read(reply.value, output.flags) if output.flags else []
    return [
        item
        for index, item in enumerate(Reading(value, reply.job_id) for value in reply.all(output.items))
        if not item.first_that_holds(output.skip) and paths.child(flags, str(index)) is not True
    ]


def files_in(
    entry: WireEntry, reply: Reading, api: Api, named: JsonObject, decodes: bool
) -> tuple[list[MediaFile], list[Any]]:
    """The files, and the items that hold a link or media but give none. `named` is for the slots of `link`."""
    items = [(item, _file(entry, item, api, named)) for item in items_in(entry.output, reply)]
    offered = [(item, file) for item, file in items if file]
    finals = [(item, file) for item, file in offered if not item.first_that_holds(entry.output.draft)]
    made = [(item, decoded(file) if decodes else file) for item, file in finals or offered[-1:]]
    files = [file for _, file in made if isinstance(file, dict)]
    if made and not files:
        raise cast(MediaError, made[0][1])
    left = [item for item, file in [*items, *made] if not isinstance(file, dict)]
    return files, [item.value for item in left if any(map(_is_link_or_media, item.strings()))]


def _is_link_or_media(text: str) -> bool:
    return bool(HTTP.match(text)) or ";base64," in text or is_base64_media(text)


def _file(entry: WireEntry, item: Reading, api: Api, named: JsonObject) -> MediaFile | None:
    output = entry.output
    file_type, fallback = KINDS[entry.kind]
    data, url = _string(item, output.base64), _string(item, output.url)
    if HTTP.match(data) or (not data and is_base64_media(url)):  # gateways put each where the other belongs
        data, url = ("", data) if data else (url, "")
    label = _string(item, output.mime_type)
    if data and (not HTTP.match(absolute(url, api)) or is_whole_media(data, label)):
        return {"type": file_type, "mimeType": label, "data": data}
    if output.link:
        url = url_of(output.link, Scope(entry.verb, {**named, "item": item.value}, "provider_error"), api)
    url = absolute(url, api)
    return {"type": file_type, "mimeType": mime_type_of(url) or fallback, "url": url} if url else None


def _string(item: Reading, selector: Selector) -> str:
    return next((value for value in item.all(selector) if isinstance(value, str) and value), "")
