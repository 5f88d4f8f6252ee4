"""The tool's requests: the style's own image verb, whose replies are read more strictly and more fully."""

import codecs
import json
import re
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import Any

import httpx

from ..core.call import run_job
from ..core.errors import HttpStatusError, MediaError
from ..core.form import given_arguments
from ..core.host import Host
from ..core.values import JsonObject
from ..download.guard import HTTP, AddressGuard
from ..download.inline import decode_payload
from ..download.saver import MAX_FILES
from ..recovery.faults import pause_after
from ..safety.call import Safety
from ..safety.options import Options
from ..wire.form import WireForm
from ..wire.outputs import items_in
from ..wire.selectors import Reading
from .echo import Sanitiser, clamped
from .providers import Endpoint
from .records import Offer, Record

MAX_ERROR_TEXT = 300
MAX_TEXT = 2000
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PIECE = 2**16


class ProviderCall:
    """Making one checks the arguments and the key."""

    def __init__(self, host: Host, record: Record, endpoint: Endpoint, options: Options) -> None:
        self._plan = plan = record.plan
        api, entry = plan.provider.located(endpoint.api, host.env), endpoint.entry
        timing = replace(entry.timing, timeout_ms=plan.args["timeout_ms"])
        cap = options.get("max_response_bytes")
        self._safety = safety = Safety(host, "image", api, plan.provider.auth, timing, cap, MAX_ERROR_TEXT)
        self._call = call = safety.call
        call.retry = partial(pause_after, call)
        call.client.reader = replace(call.client.reader, text=self._read_text)
        self._form = WireForm(safety, entry, AddressGuard("image", [api.base_url]))
        self._start = self._form.prepare(given_arguments("image", plan.params, entry.accepted), options)
        safety.check_credentials()

        self._record = record
        self._output = entry.output
        self._endpoint = endpoint
        payload_keys = {path.rpartition(".")[2] for path in entry.output.base64}
        self._sanitiser = Sanitiser(safety.redactor, payload_keys | {"data"})
        self._texts: list[str] = []
        self._cost_units = 0
        record.endpoint_host = httpx.URL(api.base_url).netloc.decode()

    async def replies(self) -> AsyncIterator[list[Offer]]:
        data = self._plan.provider.data
        try:
            for _ in range(self._plan.args["n"] if data.get("oneImagePerRequest") else 1):
                yield await self._safety.run(self._ask)
        except MediaError as error:
            if error.code == "transport" and (variable := data.get("baseUrlEnv")):
                host = self._record.endpoint_host
                error.message += f". Check that a server runs at {host}, or set {variable}"
            raise

    async def _ask(self) -> list[Offer]:
        self._call.job = None
        try:
            job = await run_job(self._call, self._form, self._start)
            return await self._safety.process(self._offers, Reading(job.reply))
        except MediaError as error:
            if details := self._details_of(error):
                error.details["details"] = details
            raise
        finally:
            if self._last_reply() is not None:  # a refusal may be charged for too
                self._add_to_record(Reading(self._last_reply()))

    def _last_reply(self) -> Any:
        return self._call.job.reply if self._call.job else None

    async def _read_text(self, response: httpx.Response) -> str:
        body = await self._safety.read_body(response)
        if response.is_success and not body.isascii():
            body = _as_ascii_json(body)
        return body.decode("utf-8-sig", "replace")

    # Images

    def _items(self, reply: Reading) -> list[Reading]:
        items = items_in(self._output, reply)
        return [item for item in items if not item.first_that_holds(self._output.draft)]

    def _payload(self, item: Reading) -> str | None:
        return next((found for found in item.all(self._output.base64) if isinstance(found, str)), None)

    def _offers(self, reply: Reading) -> list[Offer]:
        items = self._items(reply)
        if self._endpoint.text:
            items = [item for item in items if self._payload(item) is not None]
        if not items:
            raise self._why_empty(reply)
        if len(items) > MAX_FILES:
            raise MediaError("too_large", f"image: the reply has over {MAX_FILES} images")
        if len(items) > 1 and (warning := self._endpoint.extra_images_warning):
            self._record.warnings[warning] = "one reply held several images; all are kept"
        return [Offer(partial(self._bytes_of, item), self._revised_prompt(item)) for item in items]

    def _why_empty(self, reply: Reading) -> MediaError:
        if (error := self._form.replies.why_empty(reply)).code == "refused":
            return error
        failure = reply.first_that_holds(self._endpoint.entry.failed)
        reasons = reply.texts(failure.path) if failure else []
        words = self._safety.quote(": ".join([*reasons, *self._words(reply)] or reply.reasons()))
        return MediaError("no_result", "image: the reply holds no image" + (f": {words}" if words else ""))

    def _words(self, reply: Reading) -> list[str]:
        return [text for item in self._items(reply) for text in item.texts(self._endpoint.text)]

    def _bytes_of(self, item: Reading) -> bytes:
        payload = self._payload(item)
        if payload is not None:
            return decode_payload("image", payload)[0]
        if HTTP.match(url := item.text(self._output.url)):
            self._record.unsaved.append(self._safety.redactor.text(url))
            problem = "image: the provider gave only a URL, which this tool never fetches"
            raise MediaError("no_result", f"{problem}. Have it answer in base64, or use the image verb")
        raise MediaError("no_result", "image: an entry of the reply holds no image")

    def _revised_prompt(self, item: Reading) -> str | None:
        text = self._sanitiser.text(item.text(self._endpoint.revised_prompt))
        if len(text) > MAX_TEXT:
            self._record.warnings["revised_prompt_clamped"] = f"it was cut to {MAX_TEXT} characters"
        return text[:MAX_TEXT] or None

    # The rest of a reply

    def _add_to_record(self, reply: Reading) -> None:
        record = self._record
        record.replies += 1
        for key, selector in self._endpoint.usage.items():
            if (count := _count(reply.all(selector))) is not None:
                record.usage[key] = (record.usage[key] or 0) + count
        if (units := _count(reply.all(self._endpoint.cost))) is not None:
            self._cost_units += units
            record.cost_usd = self._cost_units / self._endpoint.cost_units_per_usd
        self._texts += self._words(reply)
        text = self._sanitiser.text("\n".join(self._texts))
        if len(text) > MAX_TEXT:
            text = clamped(text, MAX_TEXT)
            record.warnings["provider_text_clamped"] = f"it was cut to {MAX_TEXT} characters"
        record.text = text or None
        if self._plan.args["debug"]:
            record.echoes.append(self._sanitiser.echo(reply.value))

    def _details_of(self, error: MediaError) -> JsonObject:
        details: JsonObject = {}
        reply = self._last_reply()
        if isinstance(error, HttpStatusError):
            details["status_code"], reply = error.status, self._form.replies.json_of(error)
        for name, selector in self._endpoint.details.items():
            for found in Reading(reply).all(selector)[:1]:
                if isinstance(found, str):
                    details[name] = self._safety.quote(found)
                else:
                    details[name] = self._sanitiser.echo(found, MAX_TEXT)
        return details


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
