"""The sweep of a port's core form, on a provider whose replies are made to tempt."""

import json
from collections.abc import Iterator
from pathlib import Path

from mediaconform.fake_server.faults import FAULTS, held_up, showing
from mediaconform.fake_server.simulation.injections import Injection, of_a_job

from ..casefile.case import Case, JsonObject
from ..casefile.sharing import merge_patch
from .scenes import BOTH_FACES, MEASURED, PATIENT, SAVES, SHORT, Pace, Scene

_PROVIDER = Path(__file__).with_name("core-form.json")
_ENV = json.loads(_PROVIDER.read_bytes())["environment"]
_WRITTEN = json.loads(Path(__file__).with_name("core-scenes.json").read_bytes())
_AT_A_SECOND_CALL = ("401", "429", "503", "close", "reset", "page")


def core_sweep() -> Iterator[Case]:
    yield from (_ending(name, written) for name, written in _WRITTEN["endings"].items())

    queued = _scene("queued")
    both, sync = queued.but(faces=BOTH_FACES), _scene("sync").but(faces=BOTH_FACES)
    yield from sync.catalogue("core/sweep/sync_start", "The start of a sync verb", "start", MEASURED)
    yield from both.catalogue("core/sweep/start", "The start", "start", MEASURED)
    yield from queued.catalogue("core/sweep/first_poll", "The first poll", "poll", MEASURED)
    yield from both.catalogue("core/sweep/later_poll", "The second poll", "poll", SHORT, spares=1)

    second, place = (
        queued.but(follows_a_good_call=True),
        ("core/sweep/second_call", "The start of a second call", "start"),
    )
    yield from second.short_list(
        *place, [f"{name}_{span}" for name in _AT_A_SECOND_CALL for span in ("once", "lasting")]
    )
    yield from second.behind_a_redirect(*place)

    resumed = queued.on_a_job("resume", "running")
    yield from resumed.catalogue("recovery/sweep/resumed_poll", "The poll of a resumed job", "poll", SHORT)

    saving = {"call": queued.call | SAVES, "needs": ("download",), "files": 2}
    both, sync = both.but(**saving), sync.but(**saving)
    yield from both.catalogue("download/sweep/first_file", "A job's first download", "download", PATIENT)
    yield from sync.catalogue(
        "download/sweep/second_file", "A second download", "download", PATIENT, spares=1
    )
    expired = queued.but(**saving, before=[Injection("download", FAULTS["expired"])])
    yield from expired.catalogue(
        "download/sweep/refresh", "The poll for a new URL", "poll", PATIENT, spares=2
    )


def _ending(name: str, written: JsonObject) -> Case:
    scene = _scene(written.get("entry", "queued"))
    injections = [of_a_job(written["job"])] if "job" in written else []
    if "start" in written:
        injections.append(Injection("start", showing(written["start"])))
    if "slow" in written:
        injections.append(Injection(written["slow"][0], held_up(written["slow"][1])))
    else:
        scene = scene.but(faces=BOTH_FACES)
    if "cancelAfter" in written:
        scene = scene.cancelled_after(written["cancelAfter"])
    injections += [Injection("poll", showing(state)) for state in written.get("polls", ())] * written.get(
        "times", 1
    )
    pace = Pace(*written["pace"]) if "pace" in written else PATIENT
    return scene.case(f"core/sweep/job/{name}", written["note"], injections, pace)


def _scene(entry: str) -> Scene:
    style = merge_patch(_WRITTEN["style"], {"verbs": {"image": _WRITTEN["entries"][entry]}})
    # The second style is for the port that falls back to it, and so pays twice.
    styles = [{"baseUrl": f"{{server}}/{prefix}", **style} for prefix in ("v1", "backup")]
    return Scene(_PROVIDER, styles, {"verb": "image", "args": {"prompt": "a fox"}, "env": _ENV})
