"""From a final reply to the files that it offers. Nothing is decoded or fetched here."""

from collections.abc import Callable
from typing import Any

from ..core.results import KINDS, MediaFile, mime_type_of
from ..core.values import JsonObject
from .selectors import Reading, Selector


def files_in(reply: Reading, output: JsonObject, kind: str, link: Callable[[Any], str]) -> list[MediaFile]:
    finals, drafts = list[MediaFile](), list[MediaFile]()
    for value in reply.all(output.get("itemsPath", "")):
        item = Reading(value, reply.job_id)
        if not item.first_that_holds(output.get("skip", ())) and (file := _file(item, output, kind, link)):
            (drafts if item.first_that_holds(output.get("draft", ())) else finals).append(file)
    return finals or drafts[-1:]


def _file(item: Reading, output: JsonObject, kind: str, link: Callable[[Any], str]) -> MediaFile | None:
    file_type, fallback = KINDS[kind]
    label = _string(item, output.get("mimeTypePath"))
    if data := _string(item, output.get("base64Path")):
        return {"type": file_type, "mimeType": label, "data": data}
    if url := link(item.value) if "link" in output else _string(item, output.get("urlPath")):
        return {"type": file_type, "mimeType": mime_type_of(url) or fallback, "url": url}
    return None


def _string(item: Reading, selector: Selector | None) -> str:
    return next((value for value in item.all(selector) if isinstance(value, str) and value), "")
