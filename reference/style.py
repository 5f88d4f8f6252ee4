"""A whole style: loaded, checked, and read into frozen values. A fault says where it is."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from mediaconform import styles as bundled
from mediaconform.specs import schema
from mediaconform.specs.documents import DocumentError, read_document

from .core.errors import Code, MediaError
from .core.http import is_http_url, origin_text
from .core.style import Api, CoreEntry, read_api
from .core.values import JsonObject
from .core.verbs import VERBS
from .forms import CheckedCoreForm, Route
from .safety.credentials import BASE_URL, Auth, is_base_url, read_auth
from .safety.reader import Service
from .wire.checks import check_entry
from .wire.entry import WireEntry, is_wire
from .wire.form import WireForm
from .wire.replies import LENIENT_JSON, weigh
from .wire.steps import merged

StyleSource = JsonObject | str | os.PathLike[str]


@dataclass(frozen=True)
class Style:
    document: JsonObject  # `assets` and `governed` read their own keys from it
    routes: Mapping[str, Route]  # by verb
    earlier: Mapping[str, "Style"]  # for the jobs that an earlier API of the provider started

    def for_job(self, verb: str, job_id: str, origin: str) -> "Style | None":
        """This style or its earlier self, if the job is theirs."""
        if verb not in self.routes or not self.routes[verb].entry.is_async:
            return None
        styles = [self]
        if verb in self.earlier and self.document["verbs"][verb]["earlier"].get("idContains", "") in job_id:
            styles.insert(0, self.earlier[verb])
        return next((style for style in styles if origin_text(style.document["baseUrl"]) == origin), None)

    def wire_entry(self, verb: str) -> WireEntry | None:
        """For the tools that work on no other form."""
        entry = self.document["verbs"].get(verb, {})
        return WireEntry(verb, entry) if is_wire(entry) else None


def load_style(source: StyleSource) -> JsonObject:
    """A style from a bundled style's name or a file's path. A style that is already loaded passes through."""
    if not isinstance(source, str | os.PathLike):
        return source
    with document_faults():
        document: JsonObject = read_document(bundled.find(source))
    return document


def listed(styles: StyleSource | Sequence[StyleSource]) -> Sequence[StyleSource]:
    return [styles] if isinstance(styles, str) or not isinstance(styles, Sequence) else styles


def read_style(document: JsonObject) -> Style:
    with document_faults():
        schema.check("style", document)
        api, auth = read_api(document), read_auth(document)
        _check_beyond_schema(api, auth)
        verbs = {verb: entry for verb, entry in document["verbs"].items() if verb in VERBS}
        routes = {verb: _read_route(verb, entry, api, auth) for verb, entry in verbs.items()}
    earlier = {verb: _read_earlier(document, verb) for verb, entry in verbs.items() if "earlier" in entry}
    return Style(document, routes, earlier)


def _read_route(verb: str, document: JsonObject, api: Api, auth: Auth) -> Route:
    if not is_wire(document):
        core = CoreEntry(verb, document)
        return Route(Service(verb, api, auth, core.timing), core, partial(CheckedCoreForm, core))
    wire = WireEntry(verb, document)
    check_entry(wire)
    service = Service(verb, api, auth, wire.timing, LENIENT_JSON.decode, partial(weigh, wire))
    return Route(service, wire, partial(WireForm, wire))


def _read_earlier(document: JsonObject, verb: str) -> Style:
    today = document["verbs"][verb]
    entry = merged({key: today[key] for key in today if key not in ("earlier", "cancel")}, today["earlier"])
    of_style = {key: entry.pop(key) for key in ("baseUrl", "auth") if key in entry}
    entry.pop("idContains", None)
    return read_style(document | of_style | {"verbs": {verb: entry}})


@contextmanager
def document_faults(what: str = "style", code: Code = "invalid_style") -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        raise MediaError(code, f"{what}: {error}") from None


def _check_beyond_schema(api: Api, auth: Auth) -> None:
    example = "Give one like https://api.example.com"
    if not is_base_url(api.base_url):
        raise DocumentError("", ["baseUrl"], f"it is not {BASE_URL}", f"{example}/v1")
    for index, origin in enumerate(auth.origins):
        if not is_http_url(origin):
            raise DocumentError("", ["authOrigins", index], "it is not an http(s) URL", example)
    seen = set()
    for name in api.headers:
        if name.lower() in seen:
            raise DocumentError("", ["headers", name], "this header is there twice", "Keep one of them")
        seen.add(name.lower())
