"""MCP servers, and web servers with their triggers and webhooks."""

import re
import shlex
import sys

import pytest
from audit_kit import audit, findings
from harness_kit import ROOT
from toolchains import need_a_fast_clock, tool

MCP = """
for line in sys.stdin:
    message, result = json.loads(line), {}
    if message["method"] == "tools/call":
        assert message["params"] == {"name": "draw", "arguments": {"prompt": "a fox"}}
        try:
            result = {"content": [{"type": "text", "text": draw()}]}
        except Exception as error:
            result = {"content": [{"type": "text", "text": "Error: " + type(error).__name__}], "isError": IS_HONEST}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
"""
DRAW = ["--mcp", "draw", "--mcp-args", '{"prompt": "a fox"}']
LOGS_ITS_JOB = "def draw():\n    print(id := start(), file=sys.stderr)\n    return wait(id)\n"

SERVER = """
results = []
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/draw":
            pathlib.Path("job.txt").write_text(start(webhook="https://shop.example/hook?order=1"))
            while not results:
                time.sleep(0.05)
            save(results[0])
        self.send_response(200)
        self.end_headers()
    def do_POST(self):
        assert self.path == "/hook?order=1"
        results.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["output"][0])
        self.do_GET()
http.server.ThreadingHTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
"""
READY = ["--ready", "http://127.0.0.1:8000/"]


def test_a_tools_error_must_be_marked_and_its_log_shows_nothing(audit_of):
    code, runs = f"IS_HONEST = False\n{LOGS_ITS_JOB}{MCP}", ["-k", "job/failed", "-k", "poll/500/once"]

    _, port = audit_of(code, *DRAW, *runs)
    _, taken_back = audit_of(code, *DRAW, *runs, "--fails-if", "Error: ")

    assert findings(port)["job/failed"] == ["false-success"]
    assert findings(taken_back) == {"poll/500/once": ["lost-result"]}


@pytest.mark.parametrize(
    ("answer", "harms"), [('"Started " + start()', []), ('start() and "Done"', ["false-success"])]
)
def test_a_tool_may_only_submit_if_it_gives_the_id(audit_of, answer, harms):
    _, port = audit_of(f"IS_HONEST = True\ndraw = lambda: {answer}\n{MCP}", *DRAW, "-k", "start/500/once")

    assert port["harms"] == harms


def test_a_server_that_trusts_webhooks_alone_is_named(audit_of):
    need_a_fast_clock()
    trigger = ["--trigger", f"{tool('curl')} -fs http://127.0.0.1:8000/draw"]

    _, port = audit_of(SERVER, *READY, *trigger, "-k", "webhook")

    assert findings(port) == {"webhook/forged": ["false-success"], "webhook/never": ["lost-result"]}


def test_a_trigger_that_does_not_wait_is_refused(audit_of):
    done, _ = audit_of(SERVER, *READY, "--trigger", f"{tool('curl')} -s http://127.0.0.1:8000/draw &")

    assert (done.returncode, "ended before the generation did" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (READY, "needs both --ready"),
        (["--ready", "http://shop.example/", "--trigger", "true"], "is not a loopback URL"),
        (["--mcp", "draw", "--resumes"], "Give one"),
        (["--mcp-args", "{}"], "Name it with --mcp"),
        (["--mcp", "draw", "--mcp-args", "[]"], "must be a JSON object"),
        (["--mcp", "draw", "--mcp-args", "{"], "is not JSON"),
        (["--fails-if", "("], "not a regular expression"),
    ],
)
def test_options_that_do_not_fit_are_refused(audit_of, words, message):
    done, _ = audit_of("", *words)

    assert (done.returncode, message in done.stderr) == (2, True)


def test_the_manuals_web_server_passes_everything_strictly(tmp_path):
    need_a_fast_clock()
    tool("curl")
    example = (ROOT / "docs/audit.md").read_text("utf-8").partition("## What green takes")[2]
    code, command = re.findall(r"(?ms)^```\w+\n(.*?)^```$", example)
    (tmp_path / "shop.py").write_text(code)
    words = [sys.executable if word == "python" else word for word in shlex.split(command)[2:]]

    done, port = audit(tmp_path, *words, provider=None)

    assert (done.returncode, findings(port)) == (0, {})
    assert {"process/kill", "webhook/forged", "disk/full", "job/slow"} <= {
        case["id"] for case in port["cases"]
    }
