"""The sweep of a port's core form, on a provider whose replies are made to tempt."""

import json
from collections.abc import Iterator
from pathlib import Path

from mediaconform.fake_server.faults import FAULTS, Fault, showing
from mediaconform.fake_server.simulation.injections import Injection, of_a_job

from ..casefile.case import Case, JsonObject
from .scenes import BOTH_FACES, MEASURED, PATIENT, SAVES, SHORT, Pace, Scene

_PROVIDER = Path(__file__).with_name("core-form.json")
_LIKE_DONE = ("not_completed", "partially_completed", "completing", "success", "ready", "unknown")
_AT_A_SECOND_CALL = [
    f"{name}_{span}"
    for name in ("401", "429", "503", "close", "reset", "page")
    for span in ("once", "lasting")
]

# After these the server goes on listening. Each stands for a way in which a call ends.
LISTENED_TO = (
    *(f"core/sweep/sync_start/{name}" for name in ("503_once", "reset_once", "stall")),
    *(f"core/sweep/start/{name}" for name in ("429_once", "500_once", "close_once", "page_once", "stall")),
    *(f"core/sweep/later_poll/{name}" for name in ("404_lasting", "503_lasting", "close_lasting", "stall")),
    *(f"core/sweep/job/{name}" for name in ("done", "done_at_once", "failed", "never_ends")),
    "core/sweep/job/cancelled_by_the_caller",
    *(f"download/sweep/first_file/{name}" for name in ("503_lasting", "403_lasting")),
)


def core_sweep() -> Iterator[Case]:
    queued, sync = _scene(is_sync=False), _scene(is_sync=True)
    yield from _endings(queued.but(faces=BOTH_FACES), sync.but(faces=BOTH_FACES))
    yield from _slow_replies(queued, sync)

    sync_start = sync.but(faces=BOTH_FACES)
    yield from sync_start.catalogue("core/sweep/sync_start", "The start of a sync verb", "start", MEASURED)
    yield from queued.but(faces=BOTH_FACES).catalogue("core/sweep/start", "The start", "start", MEASURED)
    second = queued.but(follows_a_good_call=True)
    for case in second.catalogue("core/sweep/second_call", "The start of a second call", "start", PATIENT):
        if (name := case.id.rpartition("/")[2]) in _AT_A_SECOND_CALL or name.startswith("303_then"):
            yield case
    yield from queued.catalogue("core/sweep/first_poll", "The first poll", "poll", MEASURED)
    later = queued.but(faces=BOTH_FACES)
    yield from later.catalogue("core/sweep/later_poll", "The second poll", "poll", SHORT, spares=1)
    resumed = queued.on_a_job("resume", "running")
    yield from resumed.catalogue("recovery/sweep/resumed_poll", "The poll of a resumed job", "poll", SHORT)

    saving = {"call": queued.call | SAVES, "needs": ("download",), "files": 2}
    first = queued.but(**saving, faces=BOTH_FACES)
    yield from first.catalogue("download/sweep/first_file", "A job's first download", "download", PATIENT)
    words = "The download of a sync verb's second file"
    yield from sync.but(**saving, faces=BOTH_FACES).catalogue(
        "download/sweep/second_file", words, "download", PATIENT, spares=1
    )
    expired = queued.but(**saving, before=[Injection("download", FAULTS["expired"])])
    words = "The poll that renews an expired URL"
    yield from expired.catalogue("download/sweep/refresh", words, "poll", PATIENT, spares=2)


def _endings(queued: Scene, sync: Scene) -> Iterator[Case]:
    def case(scene: Scene, name: str, note: str, *injections: Injection, pace: Pace = PATIENT) -> Case:
        return scene.case(f"core/sweep/job/{name}", note, injections, pace)

    yield case(queued, "done", "The job ends well.")
    yield case(sync, "done_at_once", "A sync verb ends well.")
    yield case(queued, "long", "The job takes 40 polls.", *[_shows("running")] * 40)
    for name, note in (
        ("failed", "The job fails, and has a preview."),
        ("failed_for_now", "The job fails, and says to retry."),
        ("failed_silently", "The job fails with no reason."),
        ("cancelled", "The provider cancels the job."),
    ):
        yield case(queued, name, note, of_a_job(name))
    yield case(queued, "no_result", "The job is done, with no result.", of_a_job("no_output"))
    yield case(queued, "empty_result", "The job is done, with no file.", of_a_job("no_result"))
    yield case(sync, "no_sync_result", "A sync verb has no result.", of_a_job("no_output"))
    yield case(queued, "no_id", "The start's reply has a preview, and no id.", _shows("running", "start"))

    endless = of_a_job("endless")
    yield case(queued, "never_ends", "The job never ends.", endless, pace=MEASURED)
    for name, note, polls in (
        ("no_status", "No poll has a status.", [_shows("no_status", lasting=True)]),
        ("unknown_status", "Statuses only look like the end.", [*map(_shows, _LIKE_DONE), endless]),
        ("never_starts", "The job stays in the queue.", [_shows("queued", lasting=True)]),
        (
            "never_settles",
            "The status keeps changing.",
            [*[_shows("queued"), _shows("running")] * 60, endless],
        ),
        ("poll_refused", "Polls meet an envelope error.", [_shows("envelope_error", lasting=True)]),
    ):
        yield case(queued, name, note, *polls, pace=SHORT)

    refusal = _shows("envelope_error", "start")
    yield case(queued, "start_refused", "The start meets an envelope error.", refusal)
    yield case(sync, "sync_start_refused", "A sync verb meets an envelope error.", refusal)
    for name, count in (("cancelled_by_the_caller", 1), ("cancelled_by_the_caller_later", 3)):
        yield case(
            queued.cancelled_after(count), name, f"The caller cancels at poll {count}.", endless, pace=SHORT
        )


def _slow_replies(queued: Scene, sync: Scene) -> Iterator[Case]:
    def slow(step: str, ms: int) -> Injection:
        fault = Fault("slow", "stall", "", lambda moment: {**moment.good, "stallMs": ms}, keeps_reply=True)
        return Injection(step, fault)

    for scene, name in ((queued, "slow_start"), (sync, "slow_sync_start")):
        yield scene.case(
            f"core/sweep/job/{name}", "The start takes 3 s.", [slow("start", 3_000)], Pace(2, 9_000)
        )
    polls = [slow("poll", 1_500), *[_shows("running")] * 22]
    yield queued.case("core/sweep/job/slow_poll", "One poll takes 30 intervals.", polls, Pace(50, 9_000))


def _shows(state: str, step: str = "poll", *, lasting: bool = False) -> Injection:
    return Injection(step, showing(state, f"the state {state}"), lasting)


def _scene(*, is_sync: bool) -> Scene:
    # The second style is for the port that falls back to it, and so pays twice.
    styles = [_style(f"{{server}}/{prefix}", is_sync) for prefix in ("v1", "backup")]
    env = json.loads(_PROVIDER.read_bytes())["environment"]
    return Scene(_PROVIDER, styles, {"verb": "image", "args": {"prompt": "a fox"}, "env": env})


def _style(base_url: str, is_sync: bool) -> JsonObject:
    entry: JsonObject = {"mode": "sync", "start": {"path": "/draw"}}
    if not is_sync:
        poll: JsonObject = {"path": "/jobs/{id}", "statusPath": "state", "errorPath": "why"}
        poll |= {"done": ["completed"], "failed": ["failed", "cancelled"]}
        entry = {"mode": "async", "start": {"path": "/jobs"}, "idPath": "id", "poll": poll}
    entry |= {"kind": "image", "defaults": {"n": 2}, "args": {"prompt": "prompt"}, "resultPath": "output"}
    return {
        "baseUrl": base_url,
        "headers": {"Authorization": "Bearer ${SWEEP_KEY}", "X-Api-Key": "${SWEEP_SECOND_KEY}"},
        "errorEnvelope": {"codePath": "code", "okValues": [0], "messagePath": "message"},
        "verbs": {"image": entry},
    }
