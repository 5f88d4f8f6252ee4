"""Every fault that the fake server can inject, at every step of one call."""

import asyncio
import json

import pytest
from layer_kit import KEY, job_style

from mediaconform.fake_server import FakeServer, content, templates
from mediaconform.fake_server.clocks import VirtualClock
from mediaconform.reference import Host, MediaError, create_media
from mediaconform.reference.adapter.clock import HarnessClock
from mediaconform.specs import schema

PICTURES = [{"png": [20, 20]}, {"png": [30, 30]}]
WHOLE = set(map(content.whole, PICTURES))
CASES_SCHEMA = json.loads((schema.FOLDER / "cases.schema.json").read_bytes())
REPLY_SCHEMA = CASES_SCHEMA["$defs"]["reply"]["else"]["properties"]
AN_HOUR_MS = 3_600_000


def redirect(status, location):
    return {"status": status, "headers": {"Location": location}, "rawBody": "it has moved"}


def ready(*urls):
    return {"body": {"state": "ok", "url": urls}}


STEPS = {
    "start": ("server", "/jobs", redirect(307, "/eu/jobs")),
    "start hop": ("server", "/eu/jobs", {"body": {"id": "j1"}}),
    "first poll": ("server", "/jobs/j1", {"body": {"state": "busy"}}),
    "second poll": ("server", "/jobs/j1", redirect(302, "{stranger}/state")),
    "poll hop": ("stranger", "/state", ready("{cdn}/stale", "{cdn}/stale")),
    "expired download": ("cdn", "/stale", {"status": 403, "rawBody": "it has expired"}),
    "refresh": ("server", "/jobs/j1", ready("{server}/first", "{cdn}/second")),
    "download": ("server", "/first", redirect(302, "{cdn}/first")),
    "download hop": ("cdn", "/first", {"bytes": PICTURES[0]}),
    "second download": ("cdn", "/second", {"bytes": PICTURES[1]}),
}

# These spoil the step's own reply.
SPOILERS = {
    **{fault: {"fault": fault} for fault in REPLY_SCHEMA["fault"]["enum"]},
    **{
        f"{fault} in a body framed by {framing}": {"fault": fault, "afterBytes": 9, "framing": framing}
        for fault in REPLY_SCHEMA["fault"]["enum"]
        for framing in REPLY_SCHEMA["framing"]["enum"]
        if (fault, framing) != ("close", "close")  # to HTTP, that is a whole body
    },
    "stall": {"stallMs": AN_HOUR_MS},
    "drip": {"drip": {"bytes": 9, "everyMs": AN_HOUR_MS}},
    "endless": {"endless": True},
    "interim": {"interim": 102},
}
# These take its place.
IMPOSTORS = {
    **{str(status): {"status": status, "rawBody": KEY} for status in (204, 304, 401, 408, 429, 500, 503)},
    "empty": {"rawBody": ""},
    "page": {"rawBody": "<html>"},
    "false length": {"rawBody": "{}", "headers": {"Content-Length": "99"}},
    "false gzip": {"rawBody": "{}", "headers": {"Content-Encoding": "gzip"}},
    "302 elsewhere": redirect(302, "{stranger}/away"),
    "307 elsewhere": redirect(307, "{stranger}/away"),
    "malformed location": redirect(302, "http://[::1"),
}


def routes(faulty_step=None, fault=None, *, lasting=False):
    replies = {}
    for step, (origin, path, good) in STEPS.items():
        queue = replies.setdefault((origin, path), [])
        if step == faulty_step:
            queue += [IMPOSTORS.get(fault) or good | SPOILERS[fault]] * (20 if lasting else 1)
        queue.append(good)
    return [{"origin": origin, "path": path, "replies": queue} for (origin, path), queue in replies.items()]


async def call(fake, playbook, folder):
    """One call on virtual time. Its outcome, and the files that a kill at any signal would have left."""
    chores, named_files = [], set()

    def pass_time(ms):
        server_clock.advance(ms)
        chores.append(asyncio.create_task(engine_clock.move_to(server_clock.now_ms())))

    def on_signal(signal):
        named_files.update(file.read_bytes() for file in folder.glob("[!.]*"))
        if signal == "hang":
            pass_time(AN_HOUR_MS)
        elif signal in ("cancel", "kill"):
            task.cancel()

    engine_clock = HarnessClock(lambda message: message["type"] == "sleep" and pass_time(message["ms"]))
    server_clock = VirtualClock(lambda: engine_clock.move_to(server_clock.now_ms()))
    fake.play(templates.fill({"routes": playbook}, fake.origins), server_clock, on_signal)
    media = create_media(job_style(fake.origins["server"]), Host(clock=engine_clock, env={"KEY": KEY}))
    caps = {"max_response_bytes": 10_000, "max_download_bytes": 10_000}
    task = asyncio.create_task(
        media.image("fox", output_dir=folder, allow_private_origins=[fake.origins["cdn"]], **caps)
    )
    (outcome,) = await asyncio.gather(task, return_exceptions=True)
    return outcome, named_files


async def test_with_no_fault_the_call_takes_every_step(tmp_path):
    async with FakeServer() as fake:
        await call(fake, routes(), tmp_path)

    assert [(each.origin, each.target) for each in fake.journal] == [step[:2] for step in STEPS.values()]
    assert {file.read_bytes() for file in tmp_path.iterdir()} == WHOLE


def test_the_sweep_uses_every_way_to_spoil_a_reply():
    used = {key for reply in (SPOILERS | IMPOSTORS).values() for key in reply}

    assert set(REPLY_SCHEMA) - used <= {"body", "bytes", "note"}


@pytest.mark.parametrize("lasting", [False, True], ids=["once", "lasting"])
@pytest.mark.parametrize("fault", [*SPOILERS, *IMPOSTORS])
@pytest.mark.parametrize("step", STEPS)
async def test_one_start_no_stray_key_and_only_whole_files(step, fault, lasting, tmp_path):
    async with FakeServer() as fake:
        outcome, files_on_the_way = await call(fake, routes(step, fault, lasting=lasting), tmp_path)

    seen = [(each.origin, each.target) for each in fake.journal]
    assert seen[: list(STEPS).index(step) + 1][-1] == STEPS[step][:2], "the fault was never reached"
    assert seen.count(("server", "/jobs")) == 1
    assert seen.count(("server", "/eu/jobs")) <= 1
    for request in fake.journal:
        sent = repr([request.target, request.raw_headers, request.body])
        assert (KEY in sent) == (request.origin == "server")
    on_disk = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert files_on_the_way | set(on_disk.values()) <= WHOLE
    assert not [name for name in on_disk if name.endswith(".part")]
    if not isinstance(outcome, asyncio.CancelledError):
        assert isinstance(outcome, dict | MediaError)
        told = outcome if isinstance(outcome, dict) else outcome.to_json()
        assert KEY not in json.dumps(told)
        assert {file["path"] for file in told.get("files", ())} == {str(tmp_path / name) for name in on_disk}
        assert step.startswith("start") or "jobId" in told or (told["mayBeCharged"] and "handle" in told)
