"""The peer of `mediaconform run`: the same cases and engine, replayed in process as a team would with pytest.

It has one pytest-httpserver and one event loop throughout. gate.py runs it, and names the case file.
"""

import asyncio
import json
import os
import re
from pathlib import Path

import pytest
from werkzeug import Request, Response

from mediaconform.reference import Host, MediaError, create_media
from mediaconform.reference.core.verbs import VERBS

CASES = json.loads(Path(os.environ["REPLAY_CASES"]).read_bytes())["cases"]
RUNS = [pytest.param(case, face, id=f"{case['name']}-{face}") for case in CASES for face in case["faces"]]


@pytest.fixture(scope="session")
def httpserver_listen_address():
    return "127.0.0.1", 0


@pytest.fixture(scope="session")
def runner():
    with asyncio.Runner() as opened:
        yield opened


@pytest.mark.parametrize(("case", "face"), RUNS)
def test_case(httpserver, runner, case, face):
    case = json.loads(json.dumps(case).replace("{server}", f"http://127.0.0.1:{httpserver.port}"))
    seen: list[tuple[Request, bytes]] = []
    progress = []

    def answer(request):
        reply = case["script"][min(len(seen), len(case["script"]) - 1)]
        seen.append((request, request.get_data()))
        body = json.dumps(reply["body"]) if "body" in reply else reply.get("rawBody", "")
        response = Response(body, reply.get("status", 200), reply.get("headers"))
        response.autocorrect_location_header = False
        return response

    httpserver.expect_request(re.compile("", re.DOTALL)).respond_with_handler(answer)
    media = create_media(case["styles"], Host(env=case["env"], on_progress=progress.append))

    if face == "tool":
        [tool] = [tool for tool in media.tools() if tool.name == VERBS[case["verb"]].tool]
        assert runner.run(tool.run(case["args"])) == case["tool"]
    elif "error" in case:
        with pytest.raises(MediaError) as failure:
            runner.run(media.generate(case["verb"], case["args"]))
        assert str(failure.value) == case["error"]
    else:
        assert runner.run(media.generate(case["verb"], case["args"])) == case["result"]

    if "expectRequests" in case:
        sent = [
            (request.method, request.environ["RAW_URI"], body and json.loads(body)) for request, body in seen
        ]
        assert sent == [
            (each["method"], each["path"], each.get("body", b"")) for each in case["expectRequests"]
        ]
        for (request, _), each in zip(seen, case["expectRequests"], strict=True):
            for name, value in {**case.get("expectHeaders", {}), **each.get("headers", {})}.items():
                assert request.headers.get(name) == value
    if "expectProgress" in case:
        assert [entry["status"] for entry in progress] == [
            entry if isinstance(entry, str) else entry["status"] for entry in case["expectProgress"]
        ]
