"""The sweep of a port's wire form: the bundled styles, each on the simulation of its provider."""

import json
from collections.abc import Iterator
from pathlib import Path

from mediaconform import styles
from mediaconform.fake_server.simulation.injections import STEP_WORDS, of_a_job
from mediaconform.fake_server.simulation.simulator import KEY

from ..casefile.case import Case, JsonObject
from ..casefile.sharing import on_fake_origins, without_other_rules
from .scenes import BOTH_FACES, MEASURED, PATIENT, SAVES, SHORT, Scene
from .sweep import PAIRS

_AT_EVERY_STEP = (
    "524_once",
    "401_echo_once",
    "cut_chunked_once",
    "429_retry_after_once",
    "307_elsewhere_once",
)
_SHORT_LISTS = {
    "start": (*_AT_EVERY_STEP, "504_once", "500_once", "close_once", "page_once"),
    "upload": (*_AT_EVERY_STEP, "503_lasting"),
    "poll": (*_AT_EVERY_STEP, "503_lasting", "404_lasting", "page_lasting", "202_empty_lasting"),
    "download": (*_AT_EVERY_STEP, "503_lasting", "403_lasting", "page_once"),
}
_AN_IMAGE = {"$text": ["data:image/png;base64,", {"toBase64": {"png": [8, 8]}}]}


def wire_sweep() -> Iterator[Case]:
    for name, written in json.loads(Path(__file__).with_name("wire-scenes.json").read_bytes())[
        "scenes"
    ].items():
        scene, folder = _scene(name.partition("_")[0], written), f"wire/sweep/{name}"
        yield from _endings(scene, f"{folder}/job", written.get("endings", ()))
        for pair, (first, second) in PAIRS.items() if written.get("pairs") else ():
            if first.step != "start":  # a port never sends a second one
                yield scene.case(f"{folder}/pair/{pair}", first.words_before(second), [first, second])
        for step in written.get("steps", ()):
            yield from scene.short_list(
                f"{folder}/{step}", f"The {STEP_WORDS[step]}", step, _SHORT_LISTS[step]
            )
        for step in written.get("catalogue", ()):
            if step == "cancel":
                yield from _cancels(scene, f"{folder}/cancel")
            else:
                pace = PATIENT if step == "download" else MEASURED
                yield from scene.catalogue(f"{folder}/{step}", f"The {STEP_WORDS[step]}", step, pace)


def _endings(scene: Scene, folder: str, endings: list[str]) -> Iterator[Case]:
    entry = scene.styles[0]["verbs"][scene.call["verb"]]
    if not (
        "graph" in scene.call["args"] or "providerOptions" in scene.call["options"]
    ):  # no tool may give those
        scene = scene.but(faces=BOTH_FACES)
    yield scene.case(f"{folder}/done", "The job ends well.")
    for injection in map(of_a_job, endings):
        is_endless = injection.fault.name == "endless"
        id = f"{folder}/{injection.fault.name}"
        yield scene.case(id, injection.words, [injection], MEASURED if is_endless else PATIENT)
        if is_endless and "queue" not in entry:  # with one, a round has several requests
            id, note = f"{folder}/cancelled_by_the_caller", "The caller cancels at the first poll."
            yield scene.cancelled_after(1).case(id, note, [injection], SHORT)


def _cancels(scene: Scene, folder: str) -> Iterator[Case]:
    scene = scene.but(files=0, call={key: value for key, value in scene.call.items() if key != "options"})
    yield from scene.on_a_job("cancelJob", "running").catalogue(folder, "The cancel", "cancel", MEASURED)
    # At this provider, to cancel a finished job deletes what was paid for.
    finished = scene.on_a_job("cancelJob", "succeeded")
    yield finished.case(f"{folder}/of_a_finished_job", "The job has finished before the cancel.")
    words = "The poll before the cancel of a finished job"
    yield from finished.short_list(f"{folder}_of_a_finished_job", words, "poll", _SHORT_LISTS["poll"])


def _scene(provider: str, written: JsonObject) -> Scene:
    style, verb = on_fake_origins(json.loads(styles.find(provider).read_bytes()), "{server}"), written["verb"]
    # The rest is for other verbs and other capabilities, and would only take time to send and to check.
    style = {key: style[key] for key in ("baseUrl", "headers", "auth", "authOrigins") if key in style} | {
        "verbs": {verb: style["verbs"][verb]}
    }
    args = written["args"] | ({written["input"]: _AN_IMAGE} if "input" in written else {})
    env = dict.fromkeys(style.get("auth", {}).get("env", ())[:1], KEY)
    call = {"verb": verb, "args": args, "env": env, "options": SAVES["options"] | written.get("options", {})}
    return Scene(
        provider, [without_other_rules(style, ())], call, needs=("wire",), files=written.get("files", 1)
    )
