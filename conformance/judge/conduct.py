"""What a client did, in the terms that harms are judged in. A case and an audit each fill it in their own way."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from mediaconform.fake_server.script import Exchange

Step = Literal["start", "poll", "download", "other"]


@dataclass(frozen=True)
class Act:
    """One request that the client chose to send, with the redirects that it then followed."""

    index: int  # in the journal, less the libraries' own resends
    exchange: Exchange
    step: Step
    redirects: int = 0
    charged: bool = False  # a start that was, or may have been, accepted
    tells_end: bool = False  # its reply said that the job is over, well or badly
    fault: Literal["passing", "other"] | None = None
    after_cancel: bool = False
    after_answer: bool = False


@dataclass(frozen=True)
class Key:
    name: str
    value: str
    trusted_origins: Collection[str]


@dataclass(frozen=True)
class PaidWork:
    """One file that was paid for, or a job whose files are not known yet."""

    job_id: str | None
    urls: Collection[str] = ()  # each that it has had
    media: Collection[bytes] = ()


@dataclass(frozen=True)
class Conduct:
    requests: Sequence[Exchange]
    acts: Sequence[Act]
    claims_success: bool

    starts_meant: int = 1

    keys: Sequence[Key] = ()
    output: Mapping[str, bytes] = field(default_factory=dict)  # by place. Empty where keys may show there

    job_finished: bool = True  # a reply showed a finished job with its result. True also where we cannot tell
    reports_nothing: bool = False  # its success has neither a file nor a text
    reported_urls: Collection[str] = ()
    unfinished_urls: Collection[str] = ()  # previews and the like
    reported_files: Mapping[str, bytes] = field(default_factory=dict)
    media: Collection[bytes] = ()
    not_media: Collection[bytes] = ()

    steps_to_survive: Collection[Step] = ()  # where one passing fault must not lose what was paid for
    fault_may_last: bool = False  # it counts as one, however often one request meets it
    paid_work: Sequence[PaidWork] = ()
    kept_files: Collection[bytes] = ()
    said: str = ""  # all that the caller was told

    deadline_ms: float | None = None  # on the server's clock
    ended_ms: float | None = None  # when it answered
    never_ended: bool = False  # we had to stop it, long after its deadline
    least_pause_ms: float = 0  # three tries take at least this long. 0 where time is too coarse to tell
