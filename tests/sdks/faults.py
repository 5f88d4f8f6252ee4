"""Plays faults to each SDK and to the reference. `python -m tests.sdks.faults` writes the tables into the docs."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from mediaconform.fake_server import ThreadedFakeServer
from mediaconform.fake_server.script import Exchange, Route

from .pins import pinned
from .processes import FOLDER
from .providers import SCENARIOS
from .scenario import Json, Scenario
from .traffic import carries_key

PAGE = FOLDER.parent.parent / "docs/sdk-faults.md"
ROWS = (
    "openai-image-text", "gemini-image-text", "gemini-video-text", "replicate-image-text", "fal-image-edit",
    "runway-video-text_to_video", "luma-video-url", "elevenlabs-speech-text", "elevenlabs-cloneVoice-files",
    "bfl-image-text", "xai-image-text",
)  # fmt: skip
NO_SUCH_STEP = "–"

Routes = Mapping[str, Json]
Fault = Callable[[Routes], Routes | None]  # None where the job has no such step
Measure = Callable[[Routes, list[Exchange]], str]


def always(stage: str, reply: Json) -> Fault:
    return lambda routes: {**routes, stage: routes[stage] | {"replies": [reply]}} if stage in routes else None


def _error(status: int) -> Json:
    return {"status": status, "body": {"error": {"message": "a scripted fault"}}}


def _on_the_stranger(route: Json) -> Json:
    return route | {"origin": "stranger", "path": "*"}


def redirected(stage: str) -> Fault:
    def fault(routes: Routes) -> Routes | None:
        moved = always(stage, {"status": 307, "headers": {"Location": "{stranger}/moved"}})(routes)
        return moved and {**moved, "elsewhere": _on_the_stranger(routes[stage])}

    return fault


def named_elsewhere(stage: str) -> Fault:
    """The replies give that step's URL on the stranger."""

    def fault(routes: Routes) -> Routes | None:
        if stage not in routes:
            return None
        path, text = routes[stage]["path"].rstrip("*"), json.dumps(routes)
        url = "{" + routes[stage]["origin"] + "}" + path
        if url not in text:
            return None
        return {**json.loads(text.replace(url, "{stranger}" + path)), stage: _on_the_stranger(routes[stage])}

    return fault


def submits(routes: Routes, journal: list[Exchange]) -> str:
    sent = list(filter(Route(routes["submit"]).matches, journal))
    is_keyed = any("idempotency" in name.lower() for request in sent for name, _ in request.headers)
    return f"{len(sent)}, with an idempotency key" if is_keyed else str(len(sent))


def key_at_the_stranger(routes: Routes, journal: list[Exchange]) -> str:
    visits = [request for request in journal if request.origin == "stranger"]
    return "not followed" if not visits else "**sent**" if any(map(carries_key, visits)) else "withheld"


TABLES: dict[str, tuple[Measure, dict[str, Fault]]] = {
    "submits": (submits, {
        "No fault": lambda routes: routes,
        "Submit: 429": always("submit", _error(429)),
        "Submit: 500": always("submit", _error(500)),
        "Submit: read, then closed": always("submit", {"fault": "close"}),
        "Poll: 500": always("poll", _error(500)),
        "Download: 503": always("download", _error(503)),
    }),
    "keys": (key_at_the_stranger, {
        "Submit redirected": redirected("submit"),
        "Poll redirected": redirected("poll"),
        "Download redirected": redirected("download"),
        "Upload URL": named_elsewhere("upload"),
        "Poll URL": named_elsewhere("poll"),
        "File URL": named_elsewhere("download"),
    }),
}  # fmt: skip


def cell(scenario: Scenario, fault: Fault, measure: Measure, *, by_sdk: bool) -> str:
    routes = fault(scenario.routes)
    if routes is None or (
        by_sdk and scenario.leaves_download and routes["download"] != scenario.routes["download"]
    ):
        return NO_SUCH_STEP
    faulty = replace(scenario, routes=routes)
    with ThreadedFakeServer() as fake:
        try:
            (faulty.by_sdk if by_sdk else faulty.by_reference)(fake)
        except Exception as error:  # each SDK has errors of its own
            if isinstance(error, ChildProcessError) or routes == scenario.routes or not fake.journal:
                raise
        return measure(routes, fake.journal)


def table(measure: Measure, faults: Mapping[str, Fault]) -> str:
    scenarios = [{str(each): each for each in SCENARIOS}[name] for name in ROWS]
    rows = [["Client", "Job", *faults], ["---"] * (len(faults) + 2)]
    for scenario in scenarios:
        client = f"`{scenario.sdk}`" + (f" in `{pinned('ai')}`" if "@ai-sdk/" in scenario.sdk else "")
        cells = [cell(scenario, fault, measure, by_sdk=True) for fault in faults.values()]
        rows.append([client, scenario.verb, *cells])
    ours = [
        _distinct(cell(each, fault, measure, by_sdk=False) for each in scenarios) for fault in faults.values()
    ]
    rows.append(["**the reference**", "each of these", *ours])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _distinct(cells: Iterable[str]) -> str:
    return " or ".join(sorted(set(cells) - {NO_SUCH_STEP}))


def measured_page() -> str:
    def refill(block: re.Match[str]) -> str:
        return f"<!-- {block[1]} -->\n{table(*TABLES[block[1]])}<!-- end -->"

    page, blocks = re.subn(
        r"<!-- (\w+) -->\n.*?<!-- end -->", refill, PAGE.read_text("utf-8"), flags=re.DOTALL
    )
    if blocks != len(TABLES):
        raise ValueError(f"{PAGE} must mark a place for each table: {', '.join(TABLES)}")
    return page


if __name__ == "__main__":
    PAGE.write_text(measured_page(), "utf-8")
