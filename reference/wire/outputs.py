"""From a final reply to the text or the files that it offers. Nothing here does I/O.

Invariant: media bytes go into a result's `files`, onto the disk or into an error's `inline`, and nowhere else.
"""

from ..core import paths
from ..core.results import KINDS, MediaFile, mime_type_of
from ..core.style import Api
from ..core.values import JsonObject, as_text
from ..download.guard import HTTP, absolute
from ..download.inline import is_base64_media, is_whole_media
from .entry import Output, WireEntry
from .selectors import Reading, Selector
from .steps import url_of
from .templates import Scope


def text_in(entry: WireEntry, reply: Reading) -> str | None:
    texts = map(as_text, reply.all(entry.output.text))
    return next((text for text in texts if text is not None), None)


def items_in(output: Output, reply: Reading) -> list[Reading]:
    """Those that are neither skipped nor flagged."""
    flags = paths.read(reply.value, output.flags) if output.flags else []
    return [
        item
        for index, item in enumerate(reply.each(output.items))
        if not item.first_that_holds(output.skip) and paths.child(flags, str(index)) is not True
    ]


def files_in(entry: WireEntry, reply: Reading, api: Api, named: JsonObject) -> list[MediaFile]:
    """Inline media is still the reply's own text. `named` is for the slots of `link`."""
    finals, drafts = list[MediaFile](), list[MediaFile]()
    for item in items_in(entry.output, reply):
        if file := _file(entry, item, api, named):
            (drafts if item.first_that_holds(entry.output.draft) else finals).append(file)
    return finals or drafts[-1:]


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
