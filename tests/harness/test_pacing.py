"""In real time, a slow machine does not change a verdict."""

import sys
from pathlib import Path

from harness_kit import loaded_case

from mediaconform.conformance.runner import pacing
from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.pool import Port

WRONG_PORT = str(Path(__file__).with_name("wrong_port.py"))


def timing_out(timeout_ms, **patch):
    style = {"verbs": {"image": {"defaults": {"timeoutMs": 7}, "poll": {"timeoutMs": timeout_ms}}}}
    script = [{"body": {"id": "j1"}}, {"body": {"state": "queued"}}]
    error = f"job j1 timed out after {timeout_ms}ms"
    return loaded_case(
        style=style, script=script, expectRequests=None, result=None, **{"error": error, **patch}
    )


def test_a_short_deadline_is_scaled_up_with_its_message_but_not_with_the_data():
    scaled = pacing.for_real_time(timing_out(50))

    entry = scaled.styles[0]["verbs"]["image"]
    assert (entry["poll"]["timeoutMs"], entry["poll"]["intervalMs"]) == (500, 200)
    assert entry["defaults"] == {"timeoutMs": 7}
    assert scaled.calls[0]["error"] == "job j1 timed out after 500ms"


async def test_a_right_port_passes_although_its_start_takes_longer_than_the_deadline():
    async with Port(Launch((sys.executable, WRONG_PORT, "OnASlowMachine", "--real-time")), jobs=1) as port:
        await port.greet()
        right = await port.try_case(timing_out(500, faces=["function"]))
        listened_to = await port.try_case(timing_out(500, faces=["function"], listenMs=100))
        wrong = await port.try_case(timing_out(500, faces=["function"], error="job j2 timed out after 500ms"))

    assert (right.verdict, listened_to.verdict, wrong.verdict) == ("pass", "pass", "fail")
