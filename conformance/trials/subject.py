"""What is tried: a port's call, or a command. The judge knows it only by its terms and its outcome."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from mediaconform.fake_server.simulation.server import ProviderServer
from mediaconform.fake_server.simulation.simulator import KEY


@dataclass(frozen=True)
class Terms:
    """What a subject does when nothing goes wrong, and what it is held to."""

    starts: int = 1
    files: int = 0  # that it saves where we can see them
    saves_media_unchanged: bool = False  # then `files` counts only those
    keys: Mapping[str, str] = field(default_factory=lambda: {"the API key": KEY})
    hides_keys: bool = True  # in its output and its files
    may_start_again: bool = True  # where that is known to be free
    # The steps at which it must keep what was paid for, and obey Retry-After.
    careful_at: Collection[str] = ("upload", "start", "poll", "result", "download", "cancel")
    only_submits: bool = False  # it leaves the waiting to its caller
    least_pause_ms: float = 45  # a shorter one is none


@dataclass(frozen=True)
class Outcome:
    """How a subject ended. None stands for what we do not know, which is then not judged."""

    succeeded: bool | None = None
    output: Mapping[str, bytes] | None = None  # all that its caller was told, by place
    records: Mapping[str, bytes] = field(default_factory=dict)  # what its other files hold, by place
    log: str = ""  # which its caller may never see
    files: Mapping[str, bytes] = field(default_factory=dict)
    urls: Sequence[str] = ()  # that it gave as its result
    claims_cancel: bool = False  # it says that it has cancelled its job
    answered_after: int | None = None  # so many requests. Its answer cannot rest on a later one
    ended_after: int | None = None  # so many requests. Any later one was surely sent after its end
    cancelled_after: int | None = None  # so many requests, by its caller
    deadline_ms: float | None = None  # on the provider's clock
    was_overdue: bool = False  # we had to stop it, well past its deadline
    timed_out: bool = False  # by its own deadline, so the last reply may not have reached it
    is_hurried: bool = False  # its clock ran fast, so any reply may have come too late for it
    is_unlucky: bool = False  # it met what no client must expect, such as a kill
    may_be_unfinished: bool = False  # an answer that is no error may say that the job is still running
    waited_until_ms: float | None = None  # it had not answered by then, on the provider's clock and its own


World_contra = TypeVar("World_contra", bound=ProviderServer, contravariant=True)


class Subject(Protocol[World_contra]):
    @property
    def terms(self) -> Terms: ...

    async def perform(self, world: World_contra) -> Outcome: ...
