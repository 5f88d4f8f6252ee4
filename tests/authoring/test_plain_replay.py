"""A replayer that knows only the export's `_doc` can run every case that lists no feature."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mediaconform.conformance.authoring.exporting import exported
from mediaconform.conformance.casefile.loading import load_cases
from mediaconform.reference import Host, MediaError, create_media


class Provider(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = {"method": self.command, "path": self.path} | ({"body": json.loads(body)} if body else {})
        seen, script = self.server.seen, self.server.script
        seen.append((request, self.headers))
        reply = script[min(len(seen), len(script)) - 1]
        data = (reply["rawBody"] if "rawBody" in reply else json.dumps(reply["body"])).encode()
        self.send_response(reply["status"])
        for name, value in ({"Content-Length": str(len(data))} | reply.get("headers", {})).items():
            self.send_header(name, value.replace("{server}", self.server.origin))
        self.end_headers()
        self.wfile.write(data)

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.answer
        raise AttributeError(name)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.origin = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


async def replay(case, server):
    server.script, server.seen, progress = case["script"], [], []
    style = case["style"] | {"baseUrl": case["style"]["baseUrl"].replace("{server}", server.origin)}
    try:
        media = create_media(style, Host(env=case.get("env", {}), on_progress=progress.append))
        got = {"result": await media.generate(case["verb"], case["args"])}
    except MediaError as error:
        got = {"error": error.message}
    got["expectRequests"] = [request for request, _ in server.seen]
    got["expectProgress"] = [update["status"] for update in progress]
    for _, headers in server.seen:
        assert {name: headers[name] for name in case.get("expectHeaders", {})} == case.get(
            "expectHeaders", {}
        )
    if "tool" in case:
        server.seen = []
        (tool,) = (tool for tool in media.tools() if tool.name == case["tool"]["name"])
        got["tool"] = {"name": tool.name, **await tool.run(case["args"])}
    return got


async def test_most_core_cases_are_plain_and_replay_as_the_doc_says(server):
    cases = exported(load_cases(), ["core"])["cases"]
    plain = [case for case in cases if "_features" not in case and not case.get("slow")]
    assert len(plain) > len(cases) / 2

    for case in plain:
        got = await replay(case, server)

        compared = [
            key for key in ("result", "error", "tool", "expectRequests", "expectProgress") if key in case
        ]
        assert {key: got.get(key) for key in compared} == {key: case[key] for key in compared}, case["name"]
