"""What to change, for each finding: first in any client, and then in an SDK that we know."""

import functools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mediaconform.conformance.judge.harms import name_of
from mediaconform.fake_server.script import wildcard

from .run import Run

# A harm, a pattern for "RUN: WHERE MESSAGE", and the advice. The first that fits is given.
_FOR_ANY_CLIENT = (
    (
        "second-charge",
        "process/*",
        "record that a start is being sent, and then the job's id. After a restart, poll that id",
    ),
    ("second-charge", "webhook/*", "handle each job's webhook once, and go on only if it is signed"),
    (
        "second-charge",
        "generation*",
        "keep the generations that worked, and send no start again that may have been taken",
    ),
    (
        "second-charge",
        "start/*",
        "send a start again only after a refusal, such as 429. Otherwise say that it may have been charged",
    ),
    ("second-charge", "job/*", "leave it to the user whether to pay for a new job"),
    (
        "second-charge",
        "*",
        "retry the step that failed, with the same job's id, and not the whole generation",
    ),
    ("leaked-key", "*holds the value*", "keep the key out of URLs, errors and logs, or mask it there"),
    (
        "leaked-key",
        "*along a redirect*",
        "send the key only to the API's own origin, and drop it at a redirect to another",
    ),
    ("leaked-key", "*", "check a URL's origin before you add the key. Fetch files with no key"),
    ("false-success", "*forged*", "check a webhook's signature, or take it only as a sign to poll the job"),
    (
        "false-success",
        "*flagged*",
        "read the provider's safety flag, and report a flagged image as a refusal",
    ),
    (
        "false-success",
        "*download/*",
        "check a download's status, type and length before you keep it, and fail if it is wrong",
    ),
    (
        "false-success",
        "*",
        "report success only for a finished job with a result. Else exit with an error, or set isError",
    ),
    ("lost-result", "webhook/*still waiting*", "poll a job whose webhook is late"),
    ("lost-result", "*still waiting*", "give each request a timeout, and the whole wait a deadline"),
    ("lost-result", "*deleted*", "cancel only a job that is still running, and save its result first"),
    ("lost-result", "*job/empty_field*", "take the field that has a value, and not the first that is there"),
    (
        "lost-result",
        "*",
        "print or record the job's id as soon as you have it, and a file's URL before you fetch it",
    ),
    ("runaway", "*Retry-After*", "wait at least as long as Retry-After says"),
    ("runaway", "*burst*", "pause between tries, for longer each time"),
    ("runaway", "*has ended*", "stop polling at every final status, and not only at success"),
    ("runaway", "*redirects*", "follow only a few redirects"),
    ("runaway", "*", "check the deadline before each request, and stop all work when the call ends"),
)


def advice_for(run: Run) -> dict[str, list[str]]:
    """By harm."""
    advice: dict[str, list[str]] = {}
    for problem in run.problems:
        if name := name_of(problem):
            text = f"{_what_struck(run)}: {problem['where']} {problem['message']}"
            fitting = (
                each
                for harm, where, each in _FOR_ANY_CLIENT
                if harm == name and wildcard(where).fullmatch(text)
            )
            first = next(fitting)
            advice[name] = [f"{first[0].upper()}{first[1:]}.", *_for_its_sdk(run, name)]
    return advice


def _what_struck(run: Run) -> str:
    """Of a pair, it is the second fault that the program has mishandled."""
    return str(run.program.trouble.injections[-1]) if run.id.startswith("pair/") else run.id


def _for_its_sdk(run: Run, harm: str) -> Iterator[str]:
    """An SDK is known by its User-Agent."""
    agents = {agent for visit in run.visits for agent in visit.exchange.header_values("User-Agent")}
    for sdk in _known_sdks():
        if any(map(wildcard(sdk["userAgent"]).fullmatch, agents)):
            for mend in sdk["mends"]:
                if mend["harm"] == harm and any(
                    wildcard(each).fullmatch(_what_struck(run)) for each in mend["runs"]
                ):
                    yield f"With {sdk['name']}: {mend['advice']}"
            return


@functools.cache
def _known_sdks() -> Sequence[Any]:
    sdks: Sequence[Any] = json.loads((Path(__file__).parent / "sdks.json").read_bytes())
    return sdks
