"""One call, from its arguments to its result, with the one poll loop.

Invariants: whatever can be refused is refused before the start request, which is sent once; one deadline
covers the start and every poll. Each step is a method, so that a layer can extend it in a subclass.
"""

import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Container, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from . import paths, values
from .errors import EnvelopeError, HttpStatusError, MediaError, NotJsonError
from .host import Host, Options
from .http import Origin, Request, Session, origin_of
from .results import MediaFile, Result, files_in
from .values import JsonObject
from .verbs import VERBS

T = TypeVar("T")
DEFAULT_INTERVAL_MS = 5_000
DEFAULT_TIMEOUT_MS = 600_000
MAX_QUOTED = 1_000
VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


class Call:
    session: Session

    def __init__(
        self, host: Host, style: JsonObject, verb: str, args: Mapping[str, Any], options: Options
    ) -> None:
        self.host = host
        self.style = style
        self.verb = verb
        self.entry: JsonObject = style["verbs"][verb]
        self.args = {name: args[name] for name in sorted(args) if args[name] is not None}
        self.options = options
        self.headers = {
            name: VARIABLE.sub(lambda match: host.env.get(match[1], ""), value)
            for name, value in style.get("headers", {}).items()
        }
        self.polling: JsonObject = self.entry.get("poll", {})
        self.interval_ms = _positive(self.polling.get("intervalMs"), DEFAULT_INTERVAL_MS)
        self.timeout_ms = _positive(self.polling.get("timeoutMs"), DEFAULT_TIMEOUT_MS)
        self.deadline_ms = 0.0
        self.job_id: str | None = None
        self.status = "completed"

    @classmethod
    def check_style(cls, style: JsonObject) -> None:
        for verb in VERBS:
            for name, path in style["verbs"].get(verb, {}).get("args", {}).items():
                if not path:
                    raise MediaError("invalid_style", f'style: empty path for argument "{name}"')

    @classmethod
    def accepted_arguments(cls, entry: JsonObject) -> Collection[str]:
        return list(entry["args"])

    async def run(self) -> Result:
        return await self.perform(self.produce)

    async def perform(self, work: Callable[[], Awaitable[T]]) -> T:
        self.check()
        async with self.host.transport() as transport:
            self.session = Session(transport, self.verb)
            return await work()

    def check(self) -> None:
        accepted = self.accepted_arguments(self.entry)
        for name in self.args:
            if name not in accepted:
                message = f'{self.verb}: argument "{name}" not supported by this style'
                raise MediaError("invalid_argument", message)

    async def produce(self) -> Result:
        async with self.deadline():
            return self.result_of(await self.last_reply())

    @asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        self.deadline_ms = self.host.clock.now_ms() + self.timeout_ms
        try:
            async with self.host.clock.deadline(self.deadline_ms):
                yield
        except TimeoutError:
            subject = f"{self.verb}:" if self.job_id is None else f"job {self.job_id}"
            raise MediaError("timeout", f"{subject} timed out after {self.timeout_ms}ms") from None

    async def last_reply(self) -> Any:
        reply = await self.start()
        if self.entry["mode"] == "sync":
            return reply
        self.adopt_job(reply)
        return await self.poll_until_done()

    # The job

    async def start(self) -> Any:
        return await self.exchange(self.start_request())

    def adopt_job(self, reply: Any) -> None:
        value = paths.read(reply, self.entry["idPath"])
        job_id = None if isinstance(value, float) else values.as_text(value)
        if job_id in (None, "", ".", ".."):
            raise MediaError("provider_error", f"{self.verb}: no job id at {self.entry['idPath']}")
        self.job_id = job_id

    async def poll_until_done(self) -> Any:
        while True:
            await self.wait(self.interval_ms)
            reply = await self.poll()
            self.status = self.status_of(reply)
            self.host.on_progress({"verb": self.verb, "jobId": str(self.job_id), "status": self.status})
            if self.is_done(reply):
                return reply

    async def wait(self, ms: float) -> None:
        clock = self.host.clock
        remaining_ms = self.deadline_ms - clock.now_ms()
        await clock.sleep(max(0, min(ms, remaining_ms)))
        if ms >= remaining_ms or clock.now_ms() >= self.deadline_ms:
            raise TimeoutError

    async def poll(self) -> Any:
        return await self.exchange(self.job_request(self.polling, "GET"))

    def status_of(self, reply: Any) -> str:
        return values.as_text(paths.read(reply, self.polling["statusPath"])) or ""

    def is_done(self, reply: Any) -> bool:
        if self.status in self.polling.get("done", ()):
            return True
        if self.status in self.polling.get("failed", ()):
            reason = self.message_at(reply, self.polling.get("errorPath"))
            raise MediaError("job_failed", f"job {self.job_id} {self.status}" + (reason and f": {reason}"))
        return False

    # Requests

    def start_request(self) -> Request:
        body = self.entry.get("defaults", {})
        for name, value in self.args.items():
            body = paths.write(body, self.entry["args"][name], value)
        body = {**body, **self.options.get("provider_options", {})}
        start = self.entry["start"]
        return self.request(start.get("method", "POST"), self.url(start["path"]), json.dumps(body).encode())

    def job_request(self, step: JsonObject, default_method: str) -> Request:
        path = step["path"].replace("{id}", quote(str(self.job_id), safe="", errors="surrogatepass"))
        return self.request(step.get("method", default_method), self.url(path))

    def url(self, path: str) -> str:
        return f"{self.style['baseUrl'].rstrip('/')}{path}"

    def request(self, method: str, url: str, body: bytes | None = None) -> Request:
        return Request(method.upper(), url, self.headers, self.trusted_origins(), body)

    def trusted_origins(self) -> Container[Origin]:
        return {origin_of(self.style["baseUrl"])}

    # Replies

    async def exchange(self, request: Request) -> Any:
        """Send a request, and return the JSON of a reply that passes the three checks."""
        async with self.session.open(request) as response:
            if not response.is_success:
                raise await self.http_error(response)
            reply = self.parse((await self.read_body(response)).decode("utf-8-sig", "replace"))
        self.check_envelope(reply)
        return reply

    async def read_body(self, response: httpx.Response) -> bytes | bytearray:
        return await response.aread()

    async def http_error(self, response: httpx.Response) -> MediaError:
        body = (await self.read_body(response)).decode(errors="replace")
        return HttpStatusError(response.status_code, response.headers, self.quoted(body))

    def parse(self, text: str) -> Any:
        try:
            return values.parse(text)
        except ValueError:
            raise NotJsonError(self.verb) from None

    def check_envelope(self, reply: Any) -> None:
        envelope = self.style.get("errorEnvelope")
        if envelope is None:
            return
        code = paths.read(reply, envelope["codePath"])
        if code is not paths.ABSENT and not any(values.equal(code, ok) for ok in envelope["okValues"]):
            shown = self.quoted(code if isinstance(code, str) else values.canonical(code))
            raise EnvelopeError(shown, self.message_at(reply, envelope.get("messagePath")))

    def message_at(self, reply: Any, path: str | None) -> str:
        message = paths.read(reply, path) if path else None
        return self.quoted(message) if isinstance(message, str) else ""

    def quoted(self, text: str) -> str:
        """The provider's own words, made fit for an error message."""
        return text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "…"

    # The result

    def result_of(self, reply: Any) -> Result:
        result: Result = {"files": [], "status": self.status}
        if self.job_id is not None:
            result["jobId"] = self.job_id
        self.fill(result, reply)
        return result

    def fill(self, result: Result, reply: Any) -> None:
        value = paths.read(reply, self.entry["resultPath"])
        if self.entry["kind"] != "text":
            result["files"] = list(files_in(value, self.entry["kind"]))
        elif (text := values.as_text(value)) is not None:
            result["text"] = text
        if not result["files"] and "text" not in result:
            raise MediaError("no_result", f"{self.verb}: no result at {self.entry['resultPath']}")

    def summary(self, result: Result) -> str:
        """What the tool face tells the model."""
        if "text" in result:
            return result["text"]
        return f"{self.entry['kind']} ready: " + "\n".join(map(self.place_of, result["files"]))

    def place_of(self, file: MediaFile) -> str:
        return file["url"]


def _positive(value: float | None, default: int) -> int:
    return int(value) if value is not None and value > 0 else default
