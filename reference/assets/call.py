"""The tool's requests: the style's own image verb, whose replies are read more strictly and more fully."""

import codecs
import json
import re
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import httpx
import pybase64

from ..core.errors import HttpStatusError, MediaError, TransportError
from ..core.host import Host, Options
from ..download.call import MAX_FILES
from ..wire.call import WireCall
from ..wire.selectors import Reading
from ..wire.steps import HTTP
from .echo import Sanitiser, clamped
from .plan import Plan
from .providers import host_of
from .source import Account, Offer

MAX_ERROR_TEXT = 300
MAX_TEXT = 2000
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PIECE = 2**16


class ImageCall(WireCall):
    def __init__(self, host: Host, plan: Plan, options: Options) -> None:
        super().__init__(host, plan.provider.configured(host.env), "image", plan.params, options)
        self.plan = plan
        self.timeout_ms = plan.args["timeout_ms"]
        self.endpoint_host: str | None = host_of(self.style["baseUrl"])
        self.account = Account()
        self.output = self.entry["output"]
        self.paths = plan.provider.data.get("reply", {})
        payloads = self.output["base64Path"]
        keys = {path.rpartition(".")[2] for path in ([payloads] if isinstance(payloads, str) else payloads)}
        self.sanitiser = Sanitiser(self.redactor, keys | {"data"})
        self._texts: list[str] = []
        self._cost_units = 0

    async def replies(self) -> AsyncIterator[list[Offer]]:
        for _ in range(self.plan.args["n"] if self.plan.provider.data.get("oneImagePerRequest") else 1):
            yield await self.perform(self._ask)

    async def _ask(self) -> list[Offer]:
        self.reply = self.error_reply = None
        try:
            async with self.deadline():
                await self.last_reply()
            return self._offers()
        finally:
            if self.reply is not None:  # a refusal may be charged for too
                self._take_account(self.reading(self.reply))

    async def read_body(self, response: httpx.Response) -> bytes | bytearray:
        body = await super().read_body(response)
        return _as_ascii_json(body) if response.is_success and not body.isascii() else body

    # Images

    def _items(self, reply: Reading) -> list[Reading]:
        unwanted = [*self.output.get("skip", ()), *self.output.get("draft", ())]
        items = map(self.reading, reply.all(self.output.get("itemsPath", "")))
        return [item for item in items if not item.first_that_holds(unwanted)]

    def _payload(self, item: Reading) -> str | None:
        return next((found for found in item.all(self.output["base64Path"]) if isinstance(found, str)), None)

    def _offers(self) -> list[Offer]:
        items = self._items(self.reading(self.reply))
        if "textPath" in self.paths:
            items = [item for item in items if self._payload(item) is not None]
        if not items:
            raise self._why_empty()
        if len(items) > MAX_FILES:
            raise MediaError("too_large", f"image: the reply has over {MAX_FILES} images")
        if len(items) > 1 and "extraImagesWarning" in self.paths:
            self.account.warnings[self.paths["extraImagesWarning"]] = (
                "one reply held several images; all are kept"
            )
        return [Offer(partial(self._bytes_of, item), self._revised_prompt(item)) for item in items]

    def _why_empty(self) -> MediaError:
        kind, rule = self._failure(self.reply, empty=True) or ("failed", {})
        if kind == "refused":
            self.raise_failure(self.reply, empty=True)
        reply = self.reading(self.reply)
        words = self.quoted(": ".join([*reply.texts(rule.get("path")), *self._words(reply)]))
        return MediaError("no_result", "image: the reply holds no image" + (words and f": {words}"))

    def _words(self, reply: Reading) -> list[str]:
        return [text for item in self._items(reply) for text in item.texts(self.paths.get("textPath"))]

    def _bytes_of(self, item: Reading) -> bytes:
        payload = self._payload(item)
        if payload is not None:
            try:
                return pybase64.b64decode(payload, validate=True)
            except ValueError:
                raise MediaError("no_result", "image: an image is not in standard, padded base64") from None
        if HTTP.match(url := item.text(self.output.get("urlPath"))):
            self.account.unsaved.append(self.redactor.text(url))
            problem = "image: the provider gave only a URL, which this tool never fetches"
            raise MediaError("no_result", f"{problem}. Have it answer in base64, or use the image verb")
        raise MediaError("no_result", "image: an entry of the reply holds no image")

    def _revised_prompt(self, item: Reading) -> str | None:
        text = self.sanitiser.text(item.text(self.paths.get("revisedPromptPath")))
        if len(text) > MAX_TEXT:
            self.account.warnings["revised_prompt_clamped"] = f"it was cut to {MAX_TEXT} characters"
        return text[:MAX_TEXT] or None

    # The rest of a reply

    def _take_account(self, reply: Reading) -> None:
        account = self.account
        account.replies += 1
        for key, selector in self.paths.get("usage", {}).items():
            if (count := _count(reply.all(selector))) is not None:
                account.usage[key] = (account.usage[key] or 0) + count
        if (cost := self.paths.get("cost")) and (units := _count(reply.all(cost["path"]))) is not None:
            self._cost_units += units
            account.cost_usd = self._cost_units / cost["unitsPerUsd"]
        self._texts += self._words(reply)
        text = self.sanitiser.text("\n".join(self._texts))
        if len(text) > MAX_TEXT:
            text = clamped(text, MAX_TEXT)
            account.warnings["provider_text_clamped"] = f"it was cut to {MAX_TEXT} characters"
        account.text = text or None
        if self.plan.args["debug"]:
            account.echoes.append(self.sanitiser.echo(reply.value))

    # Errors

    def quoted(self, text: str) -> str:
        text = self.sanitiser.text(text)
        return text if len(text) <= MAX_ERROR_TEXT else text[:MAX_ERROR_TEXT] + "…"

    def outgoing_error(self, error: MediaError) -> MediaError:
        outgoing = super().outgoing_error(error)
        details: dict[str, Any] = {"status_code": error.status} if isinstance(error, HttpStatusError) else {}
        reply = self.reading(self.reply if self.error_reply is None else self.error_reply)
        for name, selector in self.paths.get("details", {}).items():
            for found in reply.all(selector)[:1]:
                is_text = isinstance(found, str)
                details[name] = self.quoted(found) if is_text else self.sanitiser.echo(found, MAX_TEXT)
        outgoing.details |= {"details": details} if details else {}
        if isinstance(error, TransportError) and (variable := self.plan.provider.data.get("baseUrlEnv")):
            outgoing.message += f". Check that a server runs at {self.endpoint_host}, or set {variable}"
        return outgoing


def _count(found: list[Any]) -> int | None:
    return next((value for value in found if type(value) is int and 0 <= value < 2**53), None)


def _as_ascii_json(body: bytes | bytearray) -> bytearray:
    """The same JSON with escapes. As text, one emoji would make Python hold four bytes for each of the rest."""
    escaped = bytearray()
    pieces = (bytes(body[start : start + _PIECE]) for start in range(0, len(body), _PIECE))
    for text in codecs.iterdecode(pieces, "utf-8-sig", "replace"):
        plain = text if text.isascii() else _NOT_ASCII.sub(lambda run: json.dumps(run[0])[1:-1], text)
        escaped += plain.encode()
    return escaped
