"""What only shows after the answer, or after the deadline. tests/planted has the other harms."""

import base64
import json
from urllib.parse import quote

import pytest
from harness_kit import loaded_case
from planted.planting import Change
from toolchains import tool

from mediaconform.conformance.judge.keys import shows_key
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.pool import Port
from mediaconform.conformance.trials.port_sweep import port_sweep

KEY = "sk-a/b+c=0123456789"
ANSWER = '    send({ type: "result", id, result, progress });'


async def trial_of(case, folder, edits, capabilities, timeout=10):
    edits = [dict(zip(("file", "old", "new"), edit, strict=True)) for edit in edits]
    adapter = Change("test", "test", edits, None).plant(folder, capabilities)
    async with Port(Launch((tool("node"), str(adapter)), silence_seconds=timeout), jobs=1) as port:
        await port.greet()
        return await port.try_case(case)


def swept(name):
    return port_sweep()[name]


@pytest.mark.parametrize(
    "wait",
    ["new Promise((wake) => setTimeout(wake, 1000))", "clock.sleep(60000).then(() => clock.sleep(1))"],
    ids=["real", "virtual"],
)
async def test_a_start_that_comes_after_the_answer_is_a_second_charge(tmp_path, wait):
    again = f"{wait}.then(() => perform(run, {{ ...options, env: run.env }})).catch(() => {{}});"

    trial = await trial_of(
        swept("core/sweep/job/done_at_once"),
        tmp_path,
        [("adapter.js", ANSWER, ANSWER + again)],
        ["core", "clock"],
    )

    assert trial.harms == ["second-charge"]
    assert "after it had answered" in trial.failure["problems"][0]["message"]


async def test_a_port_without_clock_that_never_abandons_a_stall_is_a_runaway(tmp_path):
    deaf = ("engine/http.js", "url.target, signal,", "url.target,")

    trial = await trial_of(swept("core/sweep/later_poll/stall"), tmp_path, [deaf], ["core"], timeout=2)

    assert (trial.verdict, trial.harms) == ("fail", ["runaway"])


async def test_a_port_that_only_waits_too_long_fails_with_no_harm_and_no_error(tmp_path):
    poll = {"intervalMs": 3_600_000, "timeoutMs": 500}
    case = loaded_case(
        stylePatch={"verbs": {"image": {"poll": poll}}},
        result=None,
        expectRequests=None,
        error="job j1 timed out after 500ms",
    )
    own_timers = (
        "adapter.js",
        ": undefined;",
        ": { now: () => 0, date: () => 0, after: () => () => {}, sleep: () => new Promise(() => {}) };",
    )

    trial = await trial_of(case, tmp_path, [own_timers], ["core"], timeout=2)

    assert (trial.verdict, trial.harms) == ("fail", [])


@pytest.mark.parametrize(
    "sent",
    [
        *(base64.b64encode(f"{user}{KEY}".encode()).decode() for user in ("", ":", "a:", "ab:")),
        base64.urlsafe_b64encode(f"{KEY}:".encode()).decode(),
        quote(KEY, safe="").lower(),
        quote(KEY),
        json.dumps(KEY).replace("/", "\\/"),
        KEY.encode().hex(),
    ],
)
def test_a_key_is_found_in_any_common_encoding(sent):
    assert shows_key(KEY, f"X-Said: {sent}".encode())
    assert not shows_key(KEY[::-1], f"X-Said: {sent}".encode())
