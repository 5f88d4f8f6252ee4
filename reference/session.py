"""One call, from the outside: it passes the layers' parts into the core, and lets no secret out."""

import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from .core.call import Call, Job
from .core.errors import Handle, HttpStatusError, MediaError, TransportError
from .core.host import Host
from .core.http import MAX_QUOTED, Client, T
from .download.guard import AddressGuard
from .download.labels import NotMediaError
from .proxies import ProxyChooser, proxy_secrets
from .recovery.faults import is_temporary, pause_after
from .recovery.handles import handle_of
from .safety.bill import Bill, mark_as_paid
from .safety.credentials import HEADER_VALUE, credentials_of, secrets_of
from .safety.options import Options
from .safety.reader import CappedReader, Service
from .safety.redaction import Redactor

_MAY_BE_SECRET = re.compile(r"(?<=://)[^/?#]*@|[?#].*", re.DOTALL)  # of a URL: its user, and a signature
_NO_CREDIT = re.compile(
    r"insufficient.(quota|credit|balance|funds)|quota_exceeded|billing_(hard_limit|not_active)"
    r"|spending limit|credits are depleted|credit balance|out of credit|per.?day|daily (quota|limit)",
    re.IGNORECASE,
)
_NOT_AWAITED = "on_progress and on_event are not awaited. Give a plain function, which may start a task"


class Session:
    """The work of its `call` must be done inside `run`."""

    def __init__(self, host: Host, service: Service, options: Options, max_quoted: int = MAX_QUOTED) -> None:
        self.verb, self.api, self._auth = verb, api, auth = service.verb, service.api, service.auth
        if any(map(inspect.iscoroutinefunction, [host.on_progress, host.on_event])):
            raise MediaError("invalid_argument", f"{verb}: {_NOT_AWAITED}")
        self._callback_error: Exception | None = None
        self.options = options
        self.guard = AddressGuard(verb, [api.base_url, *options.get("allow_private_origins", ())])
        self.redactor = Redactor(secrets_of(api, auth, host.env) | proxy_secrets(), max_quoted)
        self.bill = Bill(self.redactor)
        self.reader = CappedReader(service, self.bill, options.get("max_response_bytes"))
        credentials = credentials_of(api, auth, host.env)
        self.client = Client(verb, api, credentials, self.reader, host.transport or ProxyChooser)
        on_progress, on_event = partial(self._tell, host.on_progress), partial(self._tell, host.on_event)
        self.call = Call(
            replace(host, on_progress=on_progress, on_event=on_event),
            self.client,
            replace(service.timing, timeout_ms=int(options.get("timeout_ms", service.timing.timeout_ms))),
            retry=pause_after,
            paying=self.bill.paying,
            on_start=self._announce,
        )

    def check_credentials(self) -> None:
        if self._auth.lacks_key(self.call.host.env):
            variables = " or ".join(self._auth.variables)
            raise MediaError("missing_credential", f"{self.verb}: there is no key. Set {variables}")
        for name, value in self.client.credentials.headers.items():
            if not HEADER_VALUE.fullmatch(value):
                problem = f"a variable puts a line break or other forbidden character in {name}"
                raise MediaError("invalid_argument", f"{self.verb}: {problem}")

    async def run(self, work: Callable[[], Awaitable[T]]) -> T:
        try:
            with self.redactor.in_logs():
                async with self.client:
                    return await work()
        except BaseException as error:
            ending = self._callback_error or error  # the deadline takes any TimeoutError for its own
        if isinstance(ending, MediaError):
            ending = self.outgoing(ending)
        elif self.bill.may_be_charged:
            mark_as_paid(ending, self.bill.details({}))
        raise ending  # outside the handler, so that it is chained to nothing that holds a secret

    def outgoing(self, error: MediaError) -> MediaError:
        """The error as the caller gets it."""
        message = f"{self.verb}: {error}" if isinstance(error, NotMediaError) else error.message
        quotes_a_body = isinstance(error, TransportError | NotMediaError)  # which may even be a file
        message = self.redactor.quote(message) if quotes_a_body else self.redactor.text(message)
        paths = ", ".join(file["path"] for file in self.bill.way_back.get("files", ()))
        outgoing = MediaError(error.code, f"{message} (saved: {paths})" if paths else message)
        outgoing.details = self.bill.details(error.details)
        if "url" in outgoing.details:
            outgoing.details["url"] = _MAY_BE_SECRET.sub("", outgoing.details["url"])
        outgoing.may_be_charged = self.bill.may_be_charged or error.may_be_charged
        may_work = isinstance(error, TransportError)
        if isinstance(error, HttpStatusError) and error.status == 429:
            may_work = not _NO_CREDIT.search(error.body, 0, 4096)
        outgoing.transient = may_work and is_temporary(error) and not outgoing.may_be_charged
        return outgoing

    def keep_handle(self, job: Job) -> Handle:
        """From now on, every error leads back to this job."""
        handle = self.bill.way_back["handle"] = handle_of(job, self.verb, self.api.base_url, self.redactor)
        self.bill.may_be_charged = True
        return handle

    def _announce(self, job: Job) -> None:
        if job.id:
            self.call.host.on_event({"name": "job.started", "handle": self.keep_handle(job)})

    def _tell(self, callback: Callable[[Any], object], news: object) -> None:
        try:
            returned = callback(self.redactor.value(news))
        except Exception as error:
            self._callback_error = error
            raise
        if inspect.iscoroutine(returned):
            returned.close()
            raise MediaError("invalid_argument", f"{self.verb}: {_NOT_AWAITED}")
