"""The tool's requests: the style's own image verb, whose replies are read more strictly and more fully."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import httpx

from ..core.call import run_job
from ..core.errors import HttpStatusError, MediaError
from ..core.form import given_arguments
from ..core.host import Host
from ..core.values import JsonObject
from ..download.guard import HTTP
from ..download.inline import decode_payload
from ..download.saver import MAX_FILES
from ..safety.options import Options
from ..session import Session
from ..wire.form import WireForm
from ..wire.outputs import items_in
from ..wire.selectors import Reading
from .echo import clamped, echo_of
from .providers import Endpoint
from .records import Offer, Record

MAX_ERROR_TEXT = 300
MAX_TEXT = 2000


class ProviderCall:
    """Making one checks the arguments and the key."""

    def __init__(self, host: Host, record: Record, endpoint: Endpoint, options: Options) -> None:
        self._plan = plan = record.plan
        api, entry = plan.provider.located(endpoint.service.api, host.env), endpoint.entry
        service = endpoint.service._replace(api=api, auth=plan.provider.auth)
        options = options | {"timeout_ms": plan.args["timeout_ms"]}
        self._session = session = Session(host, service, options, MAX_ERROR_TEXT)
        self._form = WireForm(entry, session, saver=None)
        self._start = self._form.prepare(given_arguments("image", plan.params, entry.accepted), {})
        session.check_credentials()

        self._record = record
        self._output = entry.output
        self._endpoint = endpoint
        payload_keys = {path.rpartition(".")[2] for path in entry.output.base64}
        self._echo = partial(echo_of, redactor=session.redactor, payload_keys=payload_keys | {"data"})
        self._texts: list[str] = []
        self._cost_units = 0
        record.endpoint_host, record.bill = httpx.URL(api.base_url).netloc.decode(), session.bill

    async def replies(self) -> AsyncIterator[list[Offer]]:
        data = self._plan.provider.data
        try:
            for _ in range(self._plan.args["n"] if data.get("oneImagePerRequest") else 1):
                yield await self._session.run(self._ask)
        except MediaError as error:
            if error.code == "transport" and (variable := data.get("baseUrlEnv")):
                host = self._record.endpoint_host
                error.message += f". Check that a server runs at {host}, or set {variable}"
            raise

    async def _ask(self) -> list[Offer]:
        call, reply = self._session.call, None
        call.job = None
        try:
            reply = (await run_job(call, self._form, self._start)).reply
            return await self._session.reader.offload(self._offers, Reading(reply))
        except MediaError as error:
            said = call.job.reply if call.job else self._session.reader.latest_json()
            reply = said if call.job or error.may_be_charged else None  # a refusal may be charged for too
            if details := self._details_of(error, Reading(said)):
                error.details["details"] = details
            raise
        finally:
            if reply is not None:
                self._add_to_record(Reading(reply))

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
        words = self._session.redactor.quote(": ".join([*reasons, *self._words(reply)] or reply.reasons()))
        return MediaError("no_result", "image: the reply holds no image" + (f": {words}" if words else ""))

    def _words(self, reply: Reading) -> list[str]:
        return [text for item in self._items(reply) for text in item.texts(self._endpoint.text)]

    def _bytes_of(self, item: Reading) -> bytes:
        payload = self._payload(item)
        if payload is not None:
            return decode_payload(payload)[0]
        if HTTP.match(url := item.text(self._output.url)):
            self._record.unsaved.append(self._session.redactor.text(url))
            problem = "image: the provider gave only a URL, which this tool never fetches"
            raise MediaError("no_result", f"{problem}. Have it answer in base64, or use the image verb")
        raise MediaError("no_result", "image: an entry of the reply holds no image")

    def _revised_prompt(self, item: Reading) -> str | None:
        text = self._session.redactor.prose(item.text(self._endpoint.revised_prompt))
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
        text = self._session.redactor.prose("\n".join(self._texts))
        if len(text) > MAX_TEXT:
            text = clamped(text, MAX_TEXT)
            record.warnings["provider_text_clamped"] = f"it was cut to {MAX_TEXT} characters"
        record.text = text or None
        if self._plan.args["debug"]:
            record.echoes.append(self._echo(reply.value))

    def _details_of(self, error: MediaError, reply: Reading) -> JsonObject:
        details: JsonObject = {"status_code": error.status} if isinstance(error, HttpStatusError) else {}
        for name, selector in self._endpoint.details.items():
            for found in reply.all(selector)[:1]:
                if isinstance(found, str):
                    details[name] = self._session.redactor.quote(found)
                else:
                    details[name] = self._echo(found, limit=MAX_TEXT)
        return details


def _count(found: list[Any]) -> int | None:
    return next((value for value in found if type(value) is int and 0 <= value < 2**53), None)
