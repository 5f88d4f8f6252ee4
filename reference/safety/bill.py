"""What a call may have paid for, and all that leads to it.

One rule covers every odd provider: what came back since the start, and became no result, is in the error.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx
import pybase64

from ..core.errors import EnvelopeError, HttpStatusError, MediaError, chain_of
from ..core.values import JsonObject
from .redaction import Redactor

KEPT_AT_EACH_END = 16  # of a call's replies. The first have its id, and the last what became of it


@dataclass(repr=False, eq=False)
class Receipt:
    """One reply, with as much of its body as was read."""

    url: str
    status: int
    headers: httpx.Headers
    body: bytearray | str = field(default_factory=bytearray)
    is_truncated: bool = False

    @property
    def content(self) -> bytes | bytearray:
        return self.body.encode() if isinstance(self.body, str) else self.body

    def to_json(self, redactor: Redactor) -> JsonObject:
        headers = {name: redactor.text(text) for name, text in self.headers.items() if name != "set-cookie"}
        shown = {"url": redactor.text(self.url), "status": self.status, "headers": headers}
        try:
            shown["body"] = redactor.payload(self.body if isinstance(self.body, str) else self.body.decode())
        except UnicodeError:
            hidden = redactor.payload(self.content.decode("latin-1")).encode("latin-1")
            shown["data"] = pybase64.b64encode_as_string(hidden)
        return shown | ({"truncated": True} if self.is_truncated else {})


class Bill:
    def __init__(self, redactor: Redactor) -> None:
        self.redactor = redactor
        self.may_be_charged = False
        self.way_back: JsonObject = {}  # the handle, and the files. Every later error has these fields
        self.receipts: list[Receipt] = []

    def add(self, receipt: Receipt) -> None:
        """It takes the place of an earlier one like it, so polls do not pile up."""
        kept = [each for each in self.receipts if (each.url, each.status) != (receipt.url, receipt.status)]
        del kept[KEPT_AT_EACH_END : 1 - KEPT_AT_EACH_END]
        self.receipts = [*kept, receipt]

    @contextmanager
    def paying(self) -> Iterator[None]:
        """Around a start. It may be charged, unless it never arrived or was turned away."""
        charged_before, self.may_be_charged, self.receipts = self.may_be_charged, True, []
        try:
            yield
        except MediaError as error:
            was_redirected = any(300 <= each.status < 400 for each in self.receipts)
            if _costs_nothing(error) and not was_redirected:
                self.may_be_charged = charged_before
            raise

    def details(self, own: JsonObject) -> JsonObject:
        """An error's own details, with the way back, and without secrets."""
        hidden: JsonObject = self.redactor.value(self.way_back | own)
        if self.may_be_charged and self.receipts:
            hidden["replies"] = [receipt.to_json(self.redactor) for receipt in self.receipts]
        return hidden


def _costs_nothing(error: MediaError) -> bool:
    if error.may_be_charged:  # the reply's body says so
        return False
    if isinstance(error, HttpStatusError):
        return 400 <= error.status < 500 and error.status != 408
    never_left = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL)
    return isinstance(error, EnvelopeError) or isinstance(error.__cause__, never_left)


def way_back(error: BaseException) -> JsonObject | None:
    """What leads to the work that an exception cut short, as in a MediaError's `details`. None if nothing was paid.

    It also reads the causes, since `wait_for` and Ctrl-C raise exceptions of their own.
    """
    return next((vars(each)["way_back"] for each in chain_of(error) if "way_back" in vars(each)), None)


def mark_as_paid(error: BaseException, details: JsonObject) -> None:
    """For an exception that is not ours, and must stay what it is. A traceback shows the notes."""
    if "way_back" not in vars(error):  # or else a call within this one has said so
        error.add_note(paid_note(details))
    vars(error).setdefault("way_back", {}).update(details)
    if "handle" in details:
        error.add_note(f"Its handle is {json.dumps(details['handle'])}")


def paid_note(details: JsonObject) -> str:
    note = "This call may have been paid for. Ask the user before repeating it."
    if "handle" in details:
        note += f" The job's id is {details['handle']['jobId']}"
    if details.get("unsaved"):
        note += f" Not saved: {' '.join(details['unsaved'])}"
    return note
