"""A call that refuses early, knows whether it may have been charged, and lets no secret out."""

import re
from collections.abc import Awaitable, Callable, Container, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

import httpx

from ..core.call import Call
from ..core.errors import EnvelopeError, HttpStatusError, MediaError, TransportError
from ..core.host import Host, Options
from ..core.http import Origin
from ..core.results import Result
from ..core.values import JsonObject
from . import arguments, caps, credentials, styles
from .redaction import Redactor, without_media

T = TypeVar("T")
_HEADER_VALUE = re.compile(r"[\t -~]*")


class SafeCall(Call):
    def __init__(
        self, host: Host, style: JsonObject, verb: str, args: Mapping[str, Any], options: Options
    ) -> None:
        if not arguments.is_object(args):
            raise MediaError("invalid_argument", f"{verb}: the arguments must be an object")
        arguments.check_options(verb, options)
        self.redactor = redactor = Redactor(credentials.secrets_of(style, host.env))
        guarded = replace(
            host,
            on_progress=lambda progress: host.on_progress(redactor.value(progress)),
            on_event=lambda event: host.on_event(redactor.value(event)),
        )
        given = {name: value for name, value in options.items() if value is not None}
        super().__init__(guarded, style, verb, args, cast(Options, given))
        self.may_be_charged = False
        self.key = credentials.auth_key(style, host.env)
        if self.key:
            name = style["auth"].get("header", "Authorization")
            self.headers[name] = style["auth"].get("prefix", "") + self.key

    @classmethod
    def check_style(cls, style: JsonObject) -> None:
        styles.check_style(style)
        super().check_style(style)

    def check(self) -> None:
        self.check_arguments()
        self.check_credentials()

    def check_arguments(self) -> None:
        super().check()
        arguments.check_arguments(self.verb, self.args, self.accepted_arguments(self.entry))
        for values in (self.entry.get("defaults", {}), self.args, self.options.get("provider_options", {})):
            arguments.check_json(self.verb, values)

    def check_credentials(self) -> None:
        auth = self.style.get("auth")
        if auth and not self.key and not auth.get("optional"):
            raise MediaError(
                "missing_credential", f"{self.verb}: there is no key. Set {' or '.join(auth['env'])}"
            )
        for name, value in self.headers.items():
            if not _HEADER_VALUE.fullmatch(value):
                message = f"{self.verb}: a variable puts a line break or other forbidden character in {name}"
                raise MediaError("invalid_argument", message)

    def trusted_origins(self) -> Container[Origin]:
        return credentials.TrustedOrigins([self.style["baseUrl"], *self.style.get("authOrigins", ())])

    # What goes back to the caller

    async def perform(self, work: Callable[[], Awaitable[T]]) -> T:
        try:
            with self.redactor.in_logs():
                return await super().perform(work)
        except MediaError as error:
            outgoing = self.outgoing_error(error)
        raise outgoing  # outside the handler, so that it is chained to nothing that holds a secret

    def outgoing_error(self, error: MediaError) -> MediaError:
        outgoing = MediaError(error.code, self.safe_message(error))
        outgoing.details = self.redactor.value(error.details)
        outgoing.may_be_charged = self.may_be_charged
        throttled = isinstance(error, HttpStatusError) and error.status == 429
        outgoing.transient = not self.may_be_charged and (throttled or isinstance(error, TransportError))
        return outgoing

    def safe_message(self, error: MediaError) -> str:
        # The HTTP library quotes what it could not parse, which may be a file's bytes.
        return (self.quoted if isinstance(error, TransportError) else self.redactor.text)(error.message)

    async def run(self) -> Result:
        result = await super().run()
        for file in result["files"]:
            if "url" in file:
                file["url"] = self.redactor.url(file["url"])
        for key in ("text", "jobId", "status"):
            if key in result:
                result[key] = self.redactor.text(result[key])
        return result

    def quoted(self, text: str) -> str:
        return super().quoted(without_media(self.redactor.text(text)))

    # The wire

    async def start(self) -> Any:
        deliveries, charged = self.session.deliveries, self.may_be_charged
        self.may_be_charged = True
        try:
            return await super().start()
        except MediaError as error:
            delivered = self.session.deliveries - deliveries
            if delivered == 0 or (delivered == 1 and _turned_away(error)):
                self.may_be_charged = charged
            raise

    async def read_body(self, response: httpx.Response) -> bytes | bytearray:
        body = bytearray()
        cap = self.options.get("max_response_bytes", caps.MAX_RESPONSE_BYTES)
        async for piece in caps.capped_body(response, cap, self.verb, "maxResponseBytes"):
            body += piece
        return body

    def parse(self, text: str) -> Any:
        try:
            reply = super().parse(text)
            if not caps.nests_too_deeply(reply):
                return reply
        except RecursionError:
            pass
        raise MediaError("too_large", f"{self.verb}: the reply nests over {caps.MAX_NESTING} levels deep")


def _turned_away(error: MediaError) -> bool:
    if isinstance(error, HttpStatusError):
        return 400 <= error.status < 500 and error.status != 408
    return isinstance(error, EnvelopeError)
