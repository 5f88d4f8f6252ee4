import json
import re
import shlex
import subprocess

import pytest
from harness_kit import cli, python_command, run_gate
from toolchains import tool

FILES = {"js": "adapter.js", "go": "adapter.go", "python": "adapter.py"}
RUNNERS = {"js": ["node"], "go": ["go", "run"], "python": ["python3"]}

# Each reports progress twice, heeds a cancel, and returns its arguments with the number of calls it has had.
ECHO_ENGINES = {
    "js": """
function createEngine(styles) {
  let calls = 0;
  return { async generate(verb, args, call) {
    for (const status of ["a", "b"]) { call.onProgress({ verb, jobId: "j", status }); call.signal.throwIfAborted(); }
    return { args, calls: ++calls };
  } };
}
""",
    "go": """
type engine struct{ calls int }
func newEngine(styles []object) (*engine, error) { return &engine{}, nil }
func (e *engine) generate(ctx context.Context, c call) (any, error) {
	for _, status := range []string{"a", "b"} {
		if c.OnProgress(c.Verb, "j", status); ctx.Err() != nil { return nil, ctx.Err() }
	}
	e.calls++
	return object{"args": c.Args, "calls": e.calls}, nil
}
func (e *engine) callTool(ctx context.Context, c call) (object, error) { return nil, nil }
func (e *engine) listTools() (any, error) { return nil, nil }
""",
    "python": """
class Engine:
    def __init__(self, styles):
        self.calls = 0
    async def generate(self, verb, args, *, on_progress, **_):
        for status in "ab":
            on_progress({"verb": verb, "jobId": "j", "status": status})
            await asyncio.sleep(0)
        self.calls += 1
        return {"args": args, "calls": self.calls}
""",
}

AROUND_THE_REFERENCE = """
from mediaconform.reference import Host, create_media

class Engine:
    def __init__(self, styles):
        self.env = {}
        self.media = create_media(styles, Host(env=self.env, on_progress=lambda update: self.on_progress(update)))
    def begin(self, env, on_progress):
        self.env.clear()
        self.env.update(env)
        self.on_progress = on_progress
    async def generate(self, verb, args, *, provider_options, **call):
        self.begin(**call)
        return await self.media.generate(verb, args, provider_options=provider_options or {})
    async def call_tool(self, name, args, **call):
        self.begin(**call)
        return await {tool.name: tool for tool in self.media.tools()}[name].run(args)
    def list_tools(self):
        return [tool.definition() for tool in self.media.tools()]
"""


@pytest.fixture(params=FILES)
def language(request):
    tool(RUNNERS[request.param][0])
    return request.param


def adapter_with(engine, language, folder):
    cli("init", language, cwd=folder)
    file = folder / FILES[language]
    text, count = re.subn(
        r"(?s)(?<=calls to it\. ----\n).*(?=\n(//|#) ---- The protocol)", engine, file.read_text()
    )
    assert count == 1
    file.write_text(text)
    return file


def answers(language, folder, *calls):
    file = adapter_with(ECHO_ENGINES[language], language, folder)
    run = {"type": "run", "id": "1", "op": "generate", "verb": "image"}
    run |= {"styles": [{"n": 1}], "args": {}, "env": {}, "options": {}}
    lines = "".join(json.dumps(run | call, ensure_ascii=False) + "\n" for call in calls)
    done = subprocess.run([*RUNNERS[language], file], input=lines.encode(), capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("name", FILES)
def test_an_adapter_has_at_most_100_lines(name, tmp_path):
    cli("init", name, cwd=tmp_path)

    assert 20 < len((tmp_path / FILES[name]).read_text().splitlines()) <= 100


def test_the_printed_command_runs_and_says_what_to_do_next(language, tmp_path):
    printed = cli("init", language, "my pört", cwd=tmp_path).stdout
    command = shlex.split(re.search(r"mediaconform (run .*)", printed)[1])

    done = cli(*command, cwd=tmp_path)

    assert done.returncode == 1
    assert f"Next: make generate() in {FILES[language]} call your port" in done.stdout


def test_a_new_adapter_keeps_to_the_protocol_in_every_core_case(language, tmp_path):
    cli("init", language, cwd=tmp_path)

    _, cases = run_gate(
        tmp_path, "--adapter", shlex.join([*RUNNERS[language], FILES[language]]), "-k", "core"
    )

    assert {case["verdict"] for case in cases.values()} - {"pass", "unsupported"} == {"fail"}


def test_values_cross_the_adapter_unchanged(language, tmp_path):
    args = {
        "big": [2**53 + 1, -(2**53) - 1, 10**30, 2**53 - 1],
        "fractions": [1.5, 1e-7, 0.12345678901234568],
        "text": 'é\u2028🦊 \\" 9007199254740993 $& \\',
        "digits": "9007199254740993",
        "long": "é" * 300_000,
        "__proto__": {"a": None},
    }

    (answer,) = answers(language, tmp_path, {"args": args})

    assert answer["result"]["args"] == args


def test_the_engine_lives_until_the_styles_change(language, tmp_path):
    styles = [[{"n": 1}], [{"n": 1}], [{"n": True}], [{"n": 2**53}], [{"n": 2**53 + 1}]]

    got = answers(language, tmp_path, *({"styles": each} for each in styles))

    assert [answer["result"]["calls"] for answer in got] == [1, 2, 1, 1, 1]


def test_a_cancel_ends_one_call_and_not_the_next(language, tmp_path):
    cancelled, later = answers(language, tmp_path, {"options": {"cancelAfterProgress": 1}}, {})

    assert cancelled["error"]["code"] == "cancelled"
    assert cancelled["progress"] == [{"verb": "image", "jobId": "j", "status": "a"}]
    assert [update["status"] for update in later["progress"]] == ["a", "b"]
    assert "error" not in later


def test_the_python_adapter_around_a_right_engine_passes_core(tmp_path):
    file = adapter_with(AROUND_THE_REFERENCE, "python", tmp_path)

    done, _ = run_gate(tmp_path, "--adapter", python_command(file), "-k", "core")

    assert done.returncode == 0, done.stdout


def test_the_js_adapter_runs_in_a_package_of_modules_too(tmp_path):
    tool("node")
    (tmp_path / "package.json").write_text('{"type": "module"}')

    assert "result" in answers("js", tmp_path, {})[0]


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_there_is_kept(name, tmp_path):
    (tmp_path / FILES[name]).write_text("mine")

    done = cli("init", name, cwd=tmp_path)

    assert done.returncode == 2
    assert "already there" in done.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(FILES[name], "mine")]


def test_go_gets_a_module_only_outside_one(tmp_path):
    cli("init", "go", "alone", cwd=tmp_path)
    cli("init", "go", "alone/cmd/adapter", cwd=tmp_path)

    assert list(tmp_path.rglob("go.mod")) == [tmp_path / "alone/go.mod"]
    assert (tmp_path / "alone/cmd/adapter/adapter.go").exists()


def test_go_does_not_break_the_package_in_its_folder(tmp_path):
    (tmp_path / "media.go").write_text("package media\n")

    done = cli("init", "go", cwd=tmp_path)

    assert done.returncode == 2
    assert "cmd/adapter" in done.stderr
    assert not (tmp_path / "adapter.go").exists()


def test_a_folder_that_cannot_be_made_is_a_usage_error(tmp_path):
    (tmp_path / "file").write_text("")

    done = cli("init", "js", "file/below", cwd=tmp_path)

    assert done.returncode == 2
    assert "file/below: cannot write" in done.stderr
