"""An entry has the core form or the wire form. This is the one interface that the whole engine uses for both."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Protocol

from .core.call import Form, Job, Start
from .core.errors import MediaError
from .core.form import CoreForm
from .core.results import Result
from .core.style import CoreEntry
from .core.values import JsonObject
from .download.saver import Saver
from .safety.arguments import check_arguments, check_json
from .safety.reader import Service
from .session import Session
from .wire.entry import WireEntry


class WholeForm(Form, Protocol):
    """`CheckedCoreForm`, or `WireForm`. `poll` and `collect` are the core's."""

    host_only: Collection[str]  # the arguments that no model may give
    captured_names: Collection[str]  # what a handle may hold
    variants: Collection[str]

    def prepare(self, args: JsonObject, provider_options: JsonObject) -> Start: ...

    def result_of(self, job: Job) -> Result: ...

    async def cancel(self, job: Job) -> None: ...

    def leaves_paid_work(self, error: MediaError) -> bool:
        """Whether a model must be told not to repeat the call (PAID-1)."""


@dataclass(frozen=True)
class Route:
    """One verb of one style. The form is chosen when the style is read."""

    service: Service
    entry: CoreEntry | WireEntry
    make_form: Callable[[Session, Saver | None], WholeForm]


class CheckedCoreForm(CoreForm):
    """The core's form, with the checks of `safety` and the steps of `recovery`."""

    host_only: Collection[str] = ()
    captured_names: Collection[str] = ()
    variants: Collection[str] = ()

    def __init__(self, entry: CoreEntry, session: Session, saver: Saver | None) -> None:
        super().__init__(session.call, entry)

    def prepare(self, args: JsonObject, provider_options: JsonObject) -> Start:
        check_arguments(self.entry.verb, args, self.entry.accepted)
        check_json(self.entry.verb, self.entry.defaults)
        return super().prepare(args, provider_options)

    async def cancel(self, job: Job) -> None:
        assert self.entry.cancel
        await self._client.send(self.request(self.entry.cancel, job), self._client.read_json)

    def leaves_paid_work(self, error: MediaError) -> bool:
        return self._call.has_retried and error.code != "job_failed"  # `core` pins what else a model is told
