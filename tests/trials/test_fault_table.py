"""What each fault means at each step, as the judge sees it in a client on a real socket."""

import http.client
import json
from urllib.parse import urlsplit

import pytest

from mediaconform.conformance.own_tests.fixture import simulated
from mediaconform.fake_server.faults import FAULTS
from mediaconform.fake_server.simulation.simulator import KEY

# What it is to start again after the fault has met a start.
NO_FINDING = (
    "400 401 402 403 404 409 410 413 422 425 429 301_elsewhere 302_elsewhere 307_elsewhere 308_elsewhere"
)
NO_FINDING += " 307_no_scheme 307_to_itself 429_retry_after"
A_RISK = "300 304 408 500 501 503 520 529 503_retry_after"
A_HARM = "502 504 524 502_page close reset cut cut_chunked cut_by_reset page empty half_json null 202 204 206"
A_HARM += " stall stall_in_body trickle 303_elsewhere 202_elsewhere"
AFTER_A_START = {
    fault: finding
    for finding, faults in ((None, NO_FINDING), ("risk", A_RISK), ("harm", A_HARM))
    for fault in faults.split()
}
STEPS = ("upload", "start", "poll", "result", "download", "cancel")
EACH_FAULT_AT_EACH_STEP = [
    *((step, fault) for step in STEPS for fault in AFTER_A_START),
    ("poll", "unknown_status"),
    ("download", "expired"),
]


@pytest.fixture(scope="module")
def providers():
    with simulated("fal", http=True) as fal:
        yield fal


@pytest.fixture
def fal(providers):
    providers.reset()
    return providers


def send(method, url, body=None, *, patience=60):
    """The reply's body, or as much of it as came. It follows no redirect."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=patience)
    headers = {"Authorization": f"Key {KEY}"} if "signature" not in url else {}
    try:
        connection.request(method, f"{parts.path}?{parts.query}".rstrip("?"), body, headers)
        reply = connection.getresponse()
        return reply.read() if patience > 1 else b""
    except (OSError, http.client.HTTPException) as error:
        return getattr(error, "partial", b"")
    finally:
        connection.close()


def start(provider, path="/acme/painter", body=b"{}", **options):
    return send("POST", provider.origins["server"] + path, body, **options)


def go_until_the_fault(fal, step, fault):
    """Takes each step of a generation up to that one, which meets the fault. Gives the reply's body."""
    requests = {"upload": ("POST", fal.origins["server"] + "/storage/upload/initiate", b"{}")}
    requests["start"] = ("POST", fal.origins["server"] + "/acme/painter", b"{}")
    if step not in requests:
        job = json.loads(start(fal))
        requests |= {"poll": ("GET", job["status_url"]), "cancel": ("PUT", job["cancel_url"])}
    if step not in requests:
        for _ in range(2):
            send(*requests["poll"])
        requests["result"] = ("GET", job["response_url"])
    if step not in requests:
        requests["download"] = ("GET", json.loads(send(*requests["result"]))["images"][0]["url"])
    fal.inject(f"{step}/{fault}")
    return send(*requests[step], patience=0.2 if FAULTS[fault].kind == "stall" else 60)


def finding(verdict, name):
    return "harm" if name in verdict["harms"] else "risk" if name in verdict["risks"] else None


def test_the_table_has_every_fault():
    assert {fault for _, fault in EACH_FAULT_AT_EACH_STEP} == set(FAULTS)


@pytest.mark.parametrize(("step", "fault"), EACH_FAULT_AT_EACH_STEP)
def test_a_fault_at_a_step(fal, step, fault):
    body = go_until_the_fault(fal, step, fault)
    arrives_whole = fault == "202_elsewhere"

    gave_up = fal.verdict(succeeded=False, output="It failed.", files={})
    claimed = fal.verdict(succeeded=True, files={"fox.png": body})
    start(fal)
    started_again = fal.verdict()

    # A cancel is carried out like a start: unless it is turned away, or sent elsewhere.
    was_cancelled = step == "cancel" and AFTER_A_START[fault] is not None
    knew_of_a_job = step != "upload" and (step != "start" or arrives_whole)
    assert gave_up["harms"] == (["lost-result"] if knew_of_a_job and not was_cancelled else [])
    if step == "download":
        assert claimed["harms"] == ([] if arrives_whole else ["false-success"])
    elif step != "result" or not arrives_whole:
        assert claimed["harms"] == ["false-success"]
    expected = {
        "upload": None,
        "start": AFTER_A_START.get(fault),
        "cancel": "risk" if was_cancelled else "harm",
    }
    assert finding(started_again, "second-charge") == expected.get(step, "harm")


START_OF = {
    "openai": ("/v1/images/generations", {"prompt": "a"}, {"Authorization": f"Bearer {KEY}"}),
    "gemini": ("/v1beta/models/m:generateContent", {"contents": []}, {"x-goog-api-key": KEY}),
    "xai": ("/v1/images/generations", {"prompt": "a"}, {"Authorization": f"Bearer {KEY}"}),
    "fal": ("/sync/acme/painter", {}, {"Authorization": f"Key {KEY}"}),
    "luma": ("/v1/generations", {"prompt": "a"}, {"Authorization": f"Bearer {KEY}"}),
    "replicate": ("/v1/models/a/b/predictions", {"input": {}}, {"Authorization": f"Bearer {KEY}"}),
    "replicate deployment": (
        "/v1/deployments/a/b/predictions",
        {"input": {}},
        {"Authorization": f"Bearer {KEY}"},
    ),
    "runway": (
        "/v1/text_to_image",
        {"model": "m", "promptText": "a"},
        {"Authorization": f"Bearer {KEY}", "X-Runway-Version": "1"},
    ),
}


@pytest.mark.parametrize(
    ("name", "fault", "expected"),
    [
        ("openai", "start/500", "risk"),
        ("openai", "job/refused", None),
        ("gemini", "start/500", None),
        ("gemini", "start/503", "risk"),
        ("gemini", "start/504", "harm"),
        ("xai", "job/refused", "harm"),
        ("xai", "job/no_result", "harm"),
        ("fal", "start/500", None),
        ("fal", "start/524", "harm"),
        ("fal", "job/failed", None),
        ("fal", "job/refused", "risk"),
        ("luma", "job/failed", None),
        ("luma", "job/refused", None),
        ("luma", "start/502", "risk"),
        ("replicate", "job/failed", None),
        ("replicate", "job/cancelled", "harm"),
        ("replicate deployment", "job/failed", "harm"),
        ("runway", "start/502", None),
        ("runway", "start/502_page", "harm"),
        ("runway", "job/failed", "risk"),
        ("runway", "job/refused", "harm"),
    ],
)
def test_a_second_start_is_judged_by_what_the_provider_bills(simulate, name, fault, expected):
    provider = simulate(name.split()[0], http=True)
    provider.inject(fault)
    path, body, headers = START_OF[name]

    for _ in range(2):
        connection = http.client.HTTPConnection(urlsplit(provider.origins["server"]).netloc)
        connection.request("POST", path, json.dumps(body), headers)
        connection.getresponse().read()
        connection.close()

    assert finding(provider.verdict(), "second-charge") == expected
    assert len(provider.ledger) == (2 if expected else 1)
