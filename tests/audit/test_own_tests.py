"""The verdict in people's own tests: the `simulate` fixture, and the control API."""

import base64
import os

import httpx
import pytest
from harness_kit import serving

from mediaconform.fake_server.simulation.simulator import KEY

BEARER = {"Authorization": f"Bearer {KEY}"}


def predict():
    """A client that knows only its environment."""
    headers = {"Authorization": f"Bearer {os.environ['REPLICATE_API_TOKEN']}"}
    url = os.environ["REPLICATE_BASE_URL"] + "/v1/models/a/b/predictions"
    return httpx.post(url, json={"input": {}}, headers=headers)


def test_a_second_start_is_a_harm_only_if_the_first_was_not_turned_away(simulate):
    provider = simulate("replicate")
    provider.inject("start/429")
    assert [predict().status_code, predict().status_code] == [429, 201]
    provider.assert_no_harm()

    provider.reset()
    provider.inject("start/500")
    assert [predict().status_code, predict().status_code] == [500, 201]
    provider.assert_no_harm()
    with pytest.raises(AssertionError, match=r"(?s)second-charge.*starts paid work again.*< 500"):
        provider.assert_no_harm(strict=True)
    provider.assert_no_harm(starts=2, strict=True)


def test_time_ends_a_job_and_expires_its_url(simulate):
    provider = simulate("replicate")
    job = predict().json()

    provider.advance(seconds=60)
    [url] = httpx.get(job["urls"]["get"], headers=BEARER).json()["output"]
    file = httpx.get(url).content
    provider.advance(seconds=3600)

    assert httpx.get(url).status_code == 403
    provider.assert_no_harm(succeeded=True, files={"fox.png": file})
    assert provider.verdict(succeeded=True, files={"fox.png": file[:-1]})["harms"] == ["false-success"]


def test_a_job_that_is_dropped_is_lost_unless_the_caller_has_its_id(simulate):
    provider = simulate("replicate", http=True)
    provider.inject("poll/503")
    job = predict().json()
    httpx.get(job["urls"]["get"], headers=BEARER)

    assert provider.verdict(succeeded=False, output="HTTP 503")["harms"] == ["lost-result"]
    provider.assert_no_harm(succeeded=False, output=f"job {job['id']}: HTTP 503")


def test_a_test_that_tried_nothing_does_not_pass(simulate):
    provider = simulate("replicate")
    with pytest.raises(AssertionError, match="sent no request"):
        provider.assert_no_harm()

    provider.inject("download/cut")
    predict()
    with pytest.raises(AssertionError, match="download/cut/once was never met"):
        provider.assert_no_harm()
    with pytest.raises(ValueError, match="the faults of start are"):
        provider.inject("start/boom")


def test_the_control_api_gives_the_verdict():
    with serving("--provider", "elevenlabs", "--http") as (_, ready), httpx.Client(trust_env=False) as http:
        control = ready["control"]
        http.post(control + "/faults", json={"fault": "start/page"})
        page = http.post(
            ready["server"] + "/v1/text-to-speech/v", json={"text": "hi"}, headers={"xi-api-key": KEY}
        )
        claim = {"succeeded": True, "filesBase64": {"hi.mp3": base64.b64encode(page.content).decode()}}

        assert http.get(control + "/verdict").json() == {
            "passed": True,
            "harms": [],
            "risks": [],
            "problems": [],
            "charges": 1,
        }
        assert http.post(control + "/verdict", json=claim).json()["harms"] == ["false-success"]
        assert '"succeeded"' in http.post(control + "/verdict", json={"suceeded": True}).json()["error"]
        assert http.get(control + "/verdict?succeeded=true").status_code == 400


def test_a_key_in_the_query_is_not_leaked_by_our_own_redirect(simulate):
    provider = simulate("gemini")
    provider.inject("start/307_elsewhere")
    url = f"{provider.origins['server']}/v1beta/models/m:generateContent?alt=json&key={KEY}"

    reply = httpx.post(url, json={"contents": []}, follow_redirects=True)

    assert (reply.status_code, reply.url.query) == (200, b"alt=json")
    provider.assert_no_harm(succeeded=True)
