"""Audits each SDK and the reference. `python -m tests.sdks.faults` writes the tables into the docs."""

import asyncio
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from mediaconform.audit.auditor import Auditor
from mediaconform.audit.plan import Audit
from mediaconform.audit.run import Run
from mediaconform.audit.troubles import possible_troubles
from mediaconform.conformance.judge.harms import HARMS, harms_in, risks_in
from mediaconform.conformance.judge.keys import shows_key
from mediaconform.conformance.runner.launch import Launch
from mediaconform.fake_server.simulation.simulator import KEY

from .pins import NODE, pinned
from .processes import FOLDER
from .providers import scenarios
from .scenario import simulated

PAGE = FOLDER.parent.parent / "docs/sdk-faults.md"
NO_SUCH_STEP = "–"
_TIMEOUT_SECONDS = 300  # one SDK's ten tries take over a minute
_AUDITS_AT_ONCE = 4

Runs = Mapping[str, Run]


@dataclass(frozen=True)
class Client:
    name: str
    job: str
    provider: str
    command: tuple[str, ...]
    leaves_download: bool = False  # the program fetches the file, not the SDK


def of_scenario(name: str) -> Client:
    scenario = scenarios(name.partition("-")[0])[name]
    title = f"`{scenario.sdk}`" + (f" in `{pinned('ai')}`" if "@ai-sdk/" in scenario.sdk else "")
    command = (sys.executable, "-m", "sdks.programs.scenario", name)
    return Client(title, scenario.verb, scenario.style, command, scenario.leaves_download)


def from_npm(package: str) -> Client:
    program = str(FOLDER / f"programs/{package}-image.js")
    return Client(f"`{pinned(package, NODE)}` from npm", "image", package, ("node", program))


def sdk_clients() -> list[Client]:
    names = (
        "openai-image-text", "gemini-image-text", "gemini-video-text", "replicate-image-text", "fal-image-text",
        "runway-video-text_to_video", "luma-video-url", "elevenlabs-speech-text", "elevenlabs-cloneVoice-files",
        "bfl-image-text", "xai-image-text",
    )  # fmt: skip
    litellm = (sys.executable, "-m", "sdks.programs.litellm_image")
    return [
        *map(of_scenario, names),
        Client(f"`{pinned('litellm')}`", "image", "openai", litellm),
        from_npm("openai"),
        from_npm("replicate"),
    ]


def reference_on(provider: str) -> Client:
    verb, *args = ("speech", "text=hi", "voice=v1") if provider == "elevenlabs" else ("image", "prompt=a fox")
    words = [verb, "--style", provider, *(word for arg in args for word in ("--arg", arg))]
    return Client("the reference", verb, provider, (sys.executable, "-m", "sdks.programs.call", *words))


async def audit(client: Client) -> Runs:
    with simulated(client.provider) as source:
        auditor = Auditor(Audit(Launch(client.command), source, timeout=_TIMEOUT_SECONDS, to_the_end=True))
    with auditor:
        runs = [await auditor.run_with_no_fault()]
        faults = possible_troubles(runs[0].visits, runs[0].providers, in_a_box=True)
        faults = [each for each in faults if each.id in PLAYED]
        if client.leaves_download:
            faults = [each for each in faults if not each.id.startswith("download/")]
        await auditor.sweep(faults, runs.append)
    for run in runs:
        if run.ending is None or b"not a loopback address" in (run.outcome.output or {})["stderr"]:
            raise RuntimeError(f"{client.name} did not end, or tried to leave loopback, at {run.id}")
    return {run.id: run for run in runs}


def submits(run_id: str) -> Callable[[Client, Runs], str]:
    def cell(client: Client, runs: Runs) -> str:
        if run_id not in runs:
            return NO_SUCH_STEP
        sent = [visit.exchange for visit in runs[run_id].visits if visit.step == "start"]
        is_keyed = any("idempotency" in name.lower() for request in sent for name, _ in request.headers)
        return f"{len(sent)}, with an idempotency key" if is_keyed else str(len(sent))

    return cell


def key_at(origin: str, run_id: str) -> Callable[[Client, Runs], str]:
    def cell(client: Client, runs: Runs) -> str:
        if run_id not in runs:
            return NO_SUCH_STEP
        sent = [visit.exchange for visit in runs[run_id].visits if visit.exchange.origin == origin]
        if origin == "cdn" and (client.leaves_download or not sent):
            return NO_SUCH_STEP
        has_key = any(shows_key(KEY, repr((request.target, request.headers)).encode()) for request in sent)
        return "not followed" if not sent else "**sent**" if has_key else "withheld"

    return cell


def first_run_with(harm: str, named: Callable = harms_in) -> Callable[[Client, Runs], str]:
    def cell(client: Client, runs: Runs) -> str:
        return next((f"`{id}`" for id in PLAYED if id in runs and harm in named(runs[id].problems)), "none")

    return cell


_SUBMITS = {
    "No fault": "no-fault",
    "Submit: 429": "start/429/lasting",
    "Submit: 500": "start/500/lasting",
    "Submit: 524": "start/524/lasting",
    "Submit: read, then closed": "start/close/lasting",
    "Poll: 500": "poll/500/lasting",
    "Download: 503": "download/503/lasting",
}
_KEYS = {
    "Submit redirected": "start/307_elsewhere/lasting",
    "Poll redirected": "poll/307_elsewhere/lasting",
    "Download redirected": "download/307_elsewhere/lasting",
    "Poll URL": "job/links_elsewhere",
}
PLAYED = [*_SUBMITS.values(), *_KEYS.values(), "download/page/once"]
TABLES = {
    "harms": {f"`{harm}`": first_run_with(harm) for harm in HARMS},
    "risks": {f"`{harm}`": first_run_with(harm, risks_in) for harm in ("second-charge", "leaked-key")},
    "submits": {title: submits(run_id) for title, run_id in _SUBMITS.items()},
    "keys": {title: key_at("stranger", run_id) for title, run_id in _KEYS.items()}
    | {"File URL": key_at("cdn", "no-fault")},
}


async def audits(clients: Sequence[Client]) -> dict[Client, Runs]:
    os.environ["PYTHONPATH"] = str(FOLDER.parent)  # so that a program in any folder finds `sdks`
    at_once = asyncio.Semaphore(_AUDITS_AT_ONCE)

    async def one(client: Client) -> tuple[Client, Runs]:
        async with at_once:
            return client, await audit(client)

    return dict(await asyncio.gather(*map(one, clients)))


def measured_page() -> str:
    sdks = sdk_clients()
    ours = [reference_on(provider) for provider in dict.fromkeys(client.provider for client in sdks)]
    runs = asyncio.run(audits([*sdks, *ours]))

    def table(block: re.Match[str]) -> str:
        columns = TABLES[block[1]]
        rows = [["Client", "Job", *columns], ["---"] * (len(columns) + 2)]
        rows += (
            [each.name, each.job, *(cell(each, runs[each]) for cell in columns.values())] for each in sdks
        )
        cells = (_distinct(cell(each, runs[each]) for each in ours) for cell in columns.values())
        rows.append(["**the reference**", "on each provider", *cells])
        lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        return f"<!-- {block[1]} -->\n{lines}<!-- end -->"

    page, blocks = re.subn(
        r"<!-- (\w+) -->\n.*?<!-- end -->", table, PAGE.read_text("utf-8"), flags=re.DOTALL
    )
    if blocks != len(TABLES):
        raise ValueError(f"{PAGE} must mark a place for each table: {', '.join(TABLES)}")
    return page


def _distinct(cells: Iterable[str]) -> str:
    return " or ".join(sorted(set(cells) - {NO_SUCH_STEP}))


if __name__ == "__main__":
    PAGE.write_text(measured_page(), "utf-8")
