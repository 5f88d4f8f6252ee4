"""From a final reply to the text or the files that it offers. Nothing here does I/O.

Invariant: media bytes go into a result's `files` or onto the disk, and nowhere else.
"""

import base64
from collections.abc import Callable

from ..core import paths
from ..core.errors import MediaError
from ..core.results import KINDS, MediaFile, mime_type_of
from ..core.style import Api
from ..core.values import JsonObject, as_text
from ..download import labels
from .entry import Output, WireEntry
from .selectors import Reading, Selector
from .steps import url_of
from .templates import Scope

Quote = Callable[[str], str]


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


def decoded(entry: WireEntry, files: list[MediaFile], quote: Quote) -> list[MediaFile]:
    """An error cannot carry bytes, so a bad item must not take the good ones with it."""
    kept, errors = [], []
    for file in files:
        try:
            if labels.is_inline(file):
                file = inline_file(entry, *labels.decode_inline(entry.verb, file), quote)
            kept.append(file)
        except MediaError as error:
            errors.append(error)
    if errors and not kept:
        raise errors[0]
    return kept


def inline_file(entry: WireEntry, content: bytes | bytearray, label: str, quote: Quote) -> MediaFile:
    mime_type, _ = labels.type_and_extension(entry.verb, bytes(content), label)
    return {
        "type": KINDS[entry.kind][0],
        "mimeType": quote(mime_type),
        "data": base64.b64encode(content).decode(),
    }


def _file(entry: WireEntry, item: Reading, api: Api, named: JsonObject) -> MediaFile | None:
    output = entry.output
    file_type, fallback = KINDS[entry.kind]
    data = _string(item, output.base64)
    if labels.is_data_uri(data):
        return {"type": file_type, "mimeType": fallback, "url": data}
    if data:
        return {"type": file_type, "mimeType": _string(item, output.mime_type), "data": data}
    if output.link:
        url = url_of(output.link, Scope(entry.verb, {**named, "item": item.value}, "provider_error"), api)
    else:
        url = _string(item, output.url)
    return {"type": file_type, "mimeType": mime_type_of(url) or fallback, "url": url} if url else None


def _string(item: Reading, selector: Selector) -> str:
    return next((value for value in item.all(selector) if isinstance(value, str) and value), "")
