"""The provider's note of one request. Every harm of a trial is read from these."""

from dataclasses import dataclass

from ..faults import Fault
from ..script import Exchange
from .jobs import File, Job
from .provider import Provider, Route, Step
from .request import Request
from .sites import Site


@dataclass(slots=True)
class Visit:
    site: Site
    request: Request
    route: Route | None = None
    job: Job | None = None
    file: File | None = None  # of a download
    fault: Fault | None = None
    redirected_from: "Visit | None" = None
    redirects: int = 0  # in a row, up to this request
    started_job: bool = False
    is_webhook: bool = False  # the provider sent this request, and the client gave the reply
    is_pushed: bool = False  # a message on a connection that was open, and no request
    upload_id: str | None = None  # of the file that it brought

    # What its reply, or a webhook's body, held. All are false if a fault kept that reply from the client.
    gave_id: bool = False
    told_end: bool = False  # that the job is over, well or badly
    gave_result: bool = False  # the job's file or text, or the file's URL
    gave_media: bool = False  # the file itself
    gave_links: bool = False  # a URL of the API

    @property
    def provider(self) -> Provider:
        return self.site.provider

    @property
    def exchange(self) -> Exchange:
        return self.request.exchange

    @property
    def step(self) -> Step:
        if self.is_webhook:
            return "webhook"
        return self.route.step if self.route else "other"

    @property
    def is_unasked(self) -> bool:
        return self.is_webhook or self.is_pushed

    @property
    def asks_to_wait(self) -> bool:
        """For its job's end, in the reply to the start."""
        return self.route is not None and self.route.waits_for(self.request)

    def withhold_reply(self) -> None:
        self.gave_id = self.told_end = self.gave_result = self.gave_media = self.gave_links = False
