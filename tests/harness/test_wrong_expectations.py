"""A right port fails on each kind of wrong expectation, at the field that is wrong."""

import pytest
import pytest_asyncio
from harness_kit import FILE, POLL, REAL_TIME_REFERENCE, START, loaded_case

from mediaconform.conformance.runner.launch import Launch
from mediaconform.conformance.runner.pool import Port

pytestmark = pytest.mark.asyncio(loop_scope="module")

FAILING = {"script": [{"status": 402, "rawBody": "no credit"}], "expectRequests": None, "result": None}
SAVING = {
    "needs": ["download"],
    "options": {"outputDir": "{dir}"},
    "routes": [{"origin": "cdn", "path": "/a.png", "replies": [{"bytes": {"png": [1, 1]}}]}],
    "expectRequests": None,
    "result": {"files": {"$any": True}},
}
HANDLE = {"$any": True}

WRONG = [
    ("result.status", {"result": {"status": "OK"}}),
    ("result.jobId", {"result": {"jobId": None}}),
    ("result.text", {"result": {"text": ""}}),
    ("result.files", {"result": {"files": [FILE, FILE]}}),
    ("result.files[0].mimeType", {"result": {"files": [FILE | {"mimeType": "image/jpeg"}]}}),
    ("the call", {"result": None, "error": "job j1 failed"}),
    ("the call", FAILING | {"result": {}}),
    ("error.message", FAILING | {"error": "HTTP 402: no credit "}),
    ("error.message", FAILING | {"error": {"message": {"$lacks": "credit"}}}),
    ("error.code", FAILING | {"error": {"code": "transport"}}),
    ("error.mayBeCharged", FAILING | {"error": {"mayBeCharged": 0}}),
    ("the answer", {"result": None, "killed": True}),
    ("result.output", {"tool": {"$includes": {"output": "ready"}}}),
    ("progress[0].status", {"expectProgress": ["queued"]}),
    ("progress", {"expectProgress": []}),
    ("progress[0].jobId", {"expectProgress": [{"verb": "image", "jobId": "j2", "status": "ok"}]}),
    ("requests[0]", {"expectRequests": []}),
    ("requests[0]", {"styleError": True}),
    ("requests[1]", {"expectRequests": [START]}),
    ("requests[2]", {"expectRequests": [START, POLL, POLL]}),
    ("requests[0].method", {"expectRequests": [POLL, START]}),
    ("requests[1].path", {"expectRequests": [START, POLL | {"path": "/jobs/j%31"}]}),
    ("requests[1].origin", {"expectRequests": [START, POLL | {"origin": "cdn"}]}),
    ("requests[0].body.seed", {"expectRequests": [START | {"body": {"text": "a fox", "seed": True}}, POLL]}),
    ("requests[0].body.seed", {"expectRequests": [START | {"body": {"text": "a fox"}}, POLL]}),
    ("requests[0].body", {"expectRequests": [{"method": "POST", "path": "/jobs"}, POLL]}),
    ("requests[1].body", {"expectRequests": [START, POLL | {"body": {}}]}),
    ("requests[0].bytes", {"expectRequests": [START | {"bytes": "{}"}, POLL]}),
    ("requests[0].form", {"expectRequests": [START | {"form": []}, POLL]}),
    ("requests[1].headers.X-Key", {"expectRequests": [START, POLL | {"headers": {"X-Key": None}}]}),
    ("requests[0].headers.X-Key", {"expectHeaders": {"X-Key": "another"}}),
    ("requests[0].headers.X-Other", {"expectHeaders": {"X-Other": ""}}),
    ("requests[1].atMs", {"expectRequests": [START, POLL | {"atMs": 19}]}),
    ("elapsedMs", {"expectElapsedMs": 21}),
    ("events", {"expectEvents": []}),
    ("events[0].atMs", {"expectEvents": [{"name": "job.started", "handle": HANDLE, "atMs": 20}]}),
    ("the answer", {"expectNowhere": ["a.png"]}),
    ("an event", {"expectNowhere": ["job.started"]}),
    ("the file b.png", SAVING | {"expectFiles": {"b.png": {}}}),
    ("the file image-", SAVING | {"expectFiles": {}}),
    ("the file image-", SAVING | {"expectNowhere": ["IHDR"]}),
    ('files["image-', SAVING | {"expectFiles": {"*.png": {"bytes": {"png": [1, 2]}}}}),
    ('files["image-', SAVING | {"expectFiles": {"*.png": {"size": 1}}}),
    ('files["image-', SAVING | {"expectFiles": {"*.png": {"untouched": True}}}),
    ("the number of requests", SAVING | {"routes": [SAVING["routes"][0] | {"expectHits": 2}]}),
]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def reference():
    async with Port(Launch(), jobs=1) as port:
        await port.greet()
        yield port


@pytest.mark.parametrize(
    "right",
    [
        {},
        {"expectProgress": ["ok"], "expectElapsedMs": 20, "expectHeaders": {"x-key": "key-of-the-test"}},
        {"expectEvents": [{"name": "job.started", "handle": HANDLE}]},
        {"expectRequests": [POLL | {"anyOrder": True}, START | {"anyOrder": True}]},
        FAILING | {"error": "HTTP 402: no credit"},
        SAVING | {"expectFiles": {"*.png": {"bytes": {"png": [1, 1]}}}},
    ],
)
async def test_the_cases_pass_before_they_are_spoilt(reference, right):
    trial = await reference.try_case(loaded_case(**right))

    assert trial.verdict == "pass", trial.observations


@pytest.mark.parametrize(("where", "wrong"), WRONG)
async def test_a_wrong_expectation_fails(reference, where, wrong):
    trial = await reference.try_case(loaded_case(**wrong))

    assert trial.verdict == "fail"
    places = [problem["where"] for problem in trial.failure["problems"]]
    assert any(place.startswith(where) for place in places), places


async def test_an_integer_that_differs_in_its_last_digit_fails(reference):
    sent = START | {"body": {"text": "a fox", "seed": 2**53}}

    trial = await reference.try_case(loaded_case(args={"seed": 2**53 + 1}, expectRequests=[sent, POLL]))

    assert [problem["where"] for problem in trial.failure["problems"]] == ["requests[0].body.seed"]


async def test_in_real_time_only_lower_bounds_are_judged():
    async with Port(Launch.of(REAL_TIME_REFERENCE), jobs=1) as port:
        await port.greet()
        later_than_asked = await port.try_case(loaded_case(expectElapsedMs=1))
        sooner_than_asked = await port.try_case(loaded_case(expectElapsedMs=3_600_000))

    assert (later_than_asked.verdict, sooner_than_asked.verdict) == ("pass", "fail")
