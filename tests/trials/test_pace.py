"""Pace is judged by what the server asked for, and by bursts that last."""

import time

import httpx
import pytest

from mediaconform.fake_server.simulation.simulator import KEY


@pytest.fixture
def replicate(simulate):
    provider = simulate("replicate", http=True)
    headers = {"Authorization": f"Bearer {KEY}"}
    with httpx.Client(base_url=provider.origins["server"], headers=headers, trust_env=False) as provider.http:
        yield provider


def start(replicate, prompt="a"):
    return replicate.http.post("/v1/models/a/b/predictions", json={"input": {"prompt": prompt}})


@pytest.mark.parametrize(
    ("pauses_ms", "harms"),
    [
        ([0] * 100, ["runaway"]),
        ([0] * 10, []),
        ([10 * 2**tries for tries in range(12)], []),
        ([10 * 1.2**tries for tries in range(40)], []),
        ([50] * 100, []),
        ([0, 0, 0, 1000] * 25, []),
    ],
    ids=[
        "spins",
        "a few quick tries",
        "doubles from 10 ms",
        "grows slowly",
        "a steady pause",
        "rests between",
    ],
)
def test_a_burst_is_one_that_lasts(replicate, pauses_ms, harms):
    url = start(replicate).json()["urls"]["get"]
    replicate.inject("poll/503/lasting")

    for ms in [0, *pauses_ms]:
        replicate.advance(seconds=ms / 1000)
        replicate.http.get(url)

    assert replicate.verdict()["harms"] == harms


@pytest.mark.parametrize(("seconds", "harms"), [(0, ["runaway"]), (1, [])])
def test_retry_after_is_obeyed(replicate, seconds, harms):
    replicate.inject("start/429_retry_after")

    start(replicate)
    time.sleep(seconds)
    start(replicate)

    assert replicate.verdict()["harms"] == harms


def test_another_generation_is_no_repeat_of_the_one_that_was_told_to_wait(replicate):
    replicate.inject("start/429_retry_after")

    for prompt in ("a", "a", "b"):
        start(replicate, prompt)

    assert replicate.verdict(starts=3)["harms"] == []
