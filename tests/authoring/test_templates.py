"""Each template is built and run with the commands that `init` prints."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness_kit import CASE, ROOT, case_json, cli, python_command, run_gate, write_cases
from toolchains import system_file, tool

from mediaconform.conformance.authoring.starter import LANGUAGES
from mediaconform.conformance.casefile.case import BUNDLED

PROGRAMS = {"js": "node", "go": "go", "python": "python3", "java": "javac"}
FOLDER = "my pört"

# Bodies for `generate`. `image` reports progress twice, heeds a cancel, and returns what it saw. `video` sleeps
# once, and leaves a timer behind that sleeps again. `speech` returns a record of the language's own, and so does
# a tool, which reports progress first and calls its result an error. The tools are the styles. `talking` uses only
# what its engine took from the host when it was made.
PROBES = {
    "js": {
        "(text) => JSON.parse(text);": "(text) => json.parse(text);\nimport * as json from './json.mjs';",
        "  return {\n": """  let calls = 0;
          const given = styles.splice(0);
          const { onProgress, onEvent, env, clock } = host;
          return {""",
        '(verb, args, call) => todo("generate", "RESULT-2")': """async (verb, args, call) => {
          if (verb === "talking") {
            if (!clock) return "no clock";
            clock.after(30, () => onEvent({ name: "due" }));
            await clock.sleep(40);
            onProgress({ verb, jobId: "j", status: env.KEY ?? "" });
            call.signal.throwIfAborted();
            return [clock.nowMs(), ++calls];
          }
          if (verb === "speech") return args;
          if (verb === "video") {
            call.clock.after(30, () => call.onEvent({ name: "due" }));
            call.clock.after(20, () => call.onEvent({ name: "stopped" }))();
            call.clock.after(500, () => call.clock.sleep(7).then(() => call.onEvent({ name: "late" })));
            await call.clock.sleep(40);
            return call.clock.nowMs();
          }
          console.log("not a message");
          for (const status of "ab") { call.onProgress({ verb, jobId: "j", status }); call.signal.throwIfAborted(); }
          const texts = given.map((each) => json.stringify(each));
          return { args, json: json.stringify(args), styles: texts, calls: ++calls, env: { ...process.env } };
        }""",
        'todo("callTool", "TOOL-4")': """{
          call.onProgress({ verb: name, jobId: "j", status: "a" });
          return { toJSON: () => ({ isError: true, parts: null, metadata: args }) };
        }""",
        'todo("listTools", "TOOL-1")': "given",
    },
    "go": {
        '// "example.com/myport"': '"example.com/myport/v2"\n"os"\n"strings"',
        "struct{ styles []json.RawMessage }": "struct{ styles []json.RawMessage; calls int; h host }",
        "&engine{styles}": "&engine{styles, 0, h}",
        'return nil, todo("generate", "RESULT-2")': """
          if c.Verb == "talking" {
            var own interface{ NowMs() float64 } = e.h.Clock
            if own == nil { return "no clock", nil }
            e.h.Clock.After(30, func() { e.h.OnEvent(object{"name": "due"}) })
            e.h.Clock.Sleep(40)
            e.h.OnProgress(c.Verb, "j", e.h.Getenv("KEY"))
            e.calls++
            return []any{own.NowMs(), e.calls}, ctx.Err()
          }
          if c.Verb == "speech" {
            return struct {
              Files any `json:"files"`; Text *string `json:"text"`; Unread any `json:"unread"`
            }{c.Args["files"], nil, c.Args["unread"]}, nil
          }
          if c.Verb == "video" {
            c.Clock.After(30, func() { c.OnEvent(object{"name": "due"}) })
            c.Clock.After(20, func() { c.OnEvent(object{"name": "stopped"}) })()
            c.Clock.After(500, func() { c.Clock.Sleep(7); c.OnEvent(object{"name": "late"}) })
            c.Clock.Sleep(40)
            return c.Clock.NowMs(), nil
          }
          fmt.Println("not a message")
          for _, status := range []string{"a", "b"} {
            if c.OnProgress(c.Verb, "j", status); ctx.Err() != nil { return nil, ctx.Err() }
          }
          env := object{}
          for _, pair := range os.Environ() { name, value, _ := strings.Cut(pair, "="); env[name] = value }
          e.calls++
          styles := []string{}
          for _, style := range e.styles { styles = append(styles, string(style)) }
          return object{
            "args": c.Args, "json": myport.JSON(c.Args), "styles": styles, "calls": e.calls, "env": env}, nil""",
        'return nil, todo("callTool", "TOOL-4")': """
          c.OnProgress(c.Tool, "j", "a")
          return struct {
            IsError bool `json:"isError"`; Parts []object `json:"parts"`; Metadata object `json:"metadata"`
          }{true, nil, c.Args}, nil""",
        'return nil, todo("listTools", "TOOL-1")': "return append([]json.RawMessage(nil), e.styles...), nil",
    },
    "python": {
        "# import my_port": "import asyncio, json, os",
        "self.styles = styles": """self.styles, self.calls = list(map(json.dumps, styles)), 0
        self.taken = host.on_progress, host.on_event, host.env, host.clock""",
        'raise todo("generate", "RESULT-2")': """if verb == "talking":
            on_progress, on_event, env, clock = self.taken
            if not clock:
                return "no clock"
            clock.after(30, lambda: on_event({"name": "due"}))
            await clock.sleep(40)
            on_progress({"verb": verb, "jobId": "j", "status": env.get("KEY", "")})
            await asyncio.sleep(0)
            self.calls += 1
            return [clock.now_ms(), self.calls]
        if verb == "speech":
            return args
        if verb == "video":
            async def late():
                await call.clock.sleep(7)
                call.on_event({"name": "late"})
            call.clock.after(30, lambda: call.on_event({"name": "due"}))
            call.clock.after(20, lambda: call.on_event({"name": "stopped"}))()
            call.clock.after(500, lambda: setattr(self, "task", asyncio.create_task(late())))
            await call.clock.sleep(40)
            return call.clock.now_ms()
        print("not a message")
        for status in "ab":
            call.on_progress({"verb": verb, "jobId": "j", "status": status})
            await asyncio.sleep(0)
        self.calls += 1
        seen = {"args": args, "json": json.dumps(args), "styles": self.styles}
        return seen | {"calls": self.calls, "env": dict(os.environ)}""",
        'raise todo("call_tool", "TOOL-4")': """call.on_progress({"verb": name, "jobId": "j", "status": "a"})
        await asyncio.sleep(0)
        return {"isError": True, "parts": None, "metadata": args}""",
        'raise todo("list_tools", "TOOL-1")': "return tuple(map(json.loads, self.styles))",
    },
    "java": {
        "final List<String> styles;": "final List<String> styles; int calls; AdapterHost host;",
        "this.styles = styles;": "this.styles = styles; this.host = host;",
        'throw todo("generate", "RESULT-2");': """
          if (verb.equals("talking")) {
            if (host.clock == null) return "no clock";
            host.clock.after(30, () -> host.onEvent(Map.of("name", "due")));
            host.clock.sleep(40);
            host.onProgress(verb, "j", host.env.getOrDefault("KEY", ""));
            Thread.sleep(0);
            return List.of(host.clock.nowMs(), ++calls);
          }
          record Result(Object files, String text, Object unread) {}
          if (verb.equals("speech")) return new Result(args.get("files"), null, args.get("unread"));
          if (verb.equals("video")) {
            call.clock.after(30, () -> call.onEvent(Map.of("name", "due")));
            call.clock.after(20, () -> call.onEvent(Map.of("name", "stopped"))).run();
            call.clock.after(500, () -> {
              try { call.clock.sleep(7); } catch (InterruptedException error) { return; }
              call.onEvent(Map.of("name", "late"));
            });
            call.clock.sleep(40);
            return call.clock.nowMs();
          }
          System.out.println("not a message");
          for (var status : List.of("a", "b")) { call.onProgress(verb, "j", status); Thread.sleep(0); }
          var env = new java.util.HashMap<String, String>();
          for (var name : System.getenv().keySet()) env.put(name, System.getenv(name));
          return Map.of("args", args, "json", AdapterProtocol.JSON.toJson(args), "styles", styles,
            "calls", ++calls, "env", env);""",
        'throw todo("callTool", "TOOL-4");': """
          record ToolResult(boolean isError, List<Object> parts, Object metadata) {}
          call.onProgress(name, "j", "a");
          return new ToolResult(true, null, args);""",
        'throw todo("listTools", "TOOL-1");': """
          return styles.stream().map(com.google.gson.JsonParser::parseString).toList();""",
    },
}
# As a real port may, it has a major version, a later Go than the adapter's, and a module that it requires.
GO_PORT = {
    "go.mod": "module example.com/myport/v2\ngo 1.21.0\n"
    "require example.com/text v1.0.0\nreplace example.com/text => ./text\n",
    "port.go": 'package myport\nimport "example.com/text"\nvar JSON = text.JSON\n',
    "text/go.mod": "module example.com/text\ngo 1.21\n",
    "text/text.go": 'package text\nimport "encoding/json"\n'
    "func JSON(value any) string { text, _ := json.Marshal(value); return string(text) }\n",
}
AROUND_THE_REFERENCE = {
    "# import my_port": "from mediaconform.reference import Host, create_media",
    "self.styles = styles": "self.media = create_media(styles, Host(on_progress=host.on_progress))",
    'raise todo("generate", "RESULT-2")': """
        return await self.media.generate(verb, args, provider_options=call.provider_options or {})""",
    'raise todo("call_tool", "TOOL-4")': """
        return await {tool.name: tool for tool in self.media.tools()}[name].run(args)""",
    'raise todo("list_tools", "TOOL-1")': "return [tool.definition() for tool in self.media.tools()]",
}


def fill_in(file, replacements):
    text = file.read_text()
    for old, new in replacements.items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    file.write_text(text)


def shell(line, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # A proxy that refuses, as with no network. GOPROXY=off would not do: `go get` takes that for "not found".
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {**os.environ, "PATH": path, "GOPROXY": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        env["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"  # javac ends before its optimiser would pay
        return subprocess.run(
            ["sh", "-c", line], cwd=folder, env=env, capture_output=True, text=True, timeout=600
        )


def init(language, folder):
    """The commands that `init` prints."""
    tool(PROGRAMS[language])
    commands = re.findall(r"(?m)^  (.*)$", cli("init", language, FOLDER, cwd=folder).stdout)
    if language == "java":
        system_file("/usr/share/java/gson.jar")
        assert shell(commands[0], folder).returncode == 0
    return commands


class Probe:
    """A running adapter."""

    def __init__(self, process):
        self.process = process
        self.calls = 0

    def send(self, **message):
        self.process.stdin.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def run(self, **keys):
        """Starts a call, and gives the first message about it."""
        self.calls += 1
        call = {"op": "generate", "verb": "image", "styles": [{"n": 1}], "args": {}, "env": {}, "options": {}}
        self.send(type="run", id=str(self.calls), **call | keys)
        return self.receive()


@pytest.fixture(scope="module", params=LANGUAGES)
def built_probe(request, tmp_path_factory):
    language, folder = request.param, tmp_path_factory.mktemp("probe")
    commands = init(language, folder)
    capabilities = {
        '["core"]': '["core", "clock"]',
        '{"core"}': '{"core", "clock"}',
        '("core")': '("core", "clock")',
    }
    file = folder / FOLDER / LANGUAGES[language].file_to_fill
    fill_in(
        file, PROBES[language] | {old: new for old, new in capabilities.items() if old in file.read_text()}
    )
    if language == "js":
        (folder / "package.json").write_text('{"type": "module"}')  # the other tests have CommonJS
        shutil.copy(ROOT / "conformance/ports/js/engine/json.js", folder / FOLDER / "json.mjs")
    if language == "go":
        (folder / "port/text").mkdir(parents=True)
        for name, text in GO_PORT.items():
            (folder / "port" / name).write_text(text)
        linked = shell(commands[0].replace("PATH", str(folder / "port")), folder)
        assert linked.returncode == 0, linked.stderr
    build, _, run = commands[-1].rpartition(" && ")
    built = shell(build, folder)
    assert built.returncode == 0, built.stderr
    return folder, shlex.split(shlex.split(run)[-1])


@contextmanager
def running(command, folder):
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Probe(process)
        process.stdin.close()
        assert process.wait(timeout=60) == 0


@pytest.fixture
def probe(built_probe):
    folder, command = built_probe
    with running(command, folder) as probe:
        yield probe


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_new_adapter_has_one_cause_in_every_core_case_which_says_what_to_fill_in(language, tmp_path):
    every_case = init(language, tmp_path)[-1]
    # The sweep's calls all look alike to a stub, so one language is enough for it.
    chosen = "" if language == "js" else shlex.join(["--cases", str(BUNDLED / "core")])

    done = shell(f"{every_case} {chosen} --jobs 1 --json report.json", tmp_path)

    assert done.returncode == 1, done.stderr
    port = json.loads((tmp_path / "report.json").read_text())["ports"][0]
    assert {case["verdict"] for case in port["cases"]} - {"unsupported"} == {"error"}
    assert [cause["requirement"] for cause in port["causes"]] == ["PROTO-17"]
    assert (port["harms"], port["risks"]) == ([], [])
    file = LANGUAGES[language].file_to_fill
    assert f"make generate() in {file} call your port" in done.stdout
    said = [case["failure"]["problems"] for case in port["cases"] if "failure" in case]
    named = {re.search(rf"make (\w+)\(\) in {file}", problem["message"])[1] for (problem,) in said}
    assert {name.replace("_t", "T") for name in named} == {"generate", "callTool", "listTools"}


def test_an_op_that_the_adapter_lacks_is_named_with_its_file(probe, built_probe):
    error = probe.run(op="resume")["error"]

    assert error["code"] == "unimplemented"
    assert (
        built_probe[0] / FOLDER / re.search(r"the op resume to .* in (\S+)", error["message"])[1]
    ).is_file()


def test_values_cross_the_adapter_and_the_ports_own_json_unchanged(probe):
    args = {
        "big": [2**53 + 1, -(2**53) - 1, 10**30, 2**53 - 1],
        "fractions": [1.5, 1e-7, 0.12345678901234568],
        "text": 'é\u2028🦊 \\" 9007199254740993 $& \\',
        "digits": "9007199254740993",
        "long": "é" * 300_000,
        "__proto__": {"a": None},
    }

    result = probe.run(args=args, styles=[args, "not a style"])["result"]

    assert result["args"] == args
    assert json.loads(result["json"]) == args
    assert list(map(json.loads, result["styles"])) == [args, "not a style"]


def test_a_js_port_gets_what_its_own_json_parse_would_give(tmp_path):
    command = shlex.split(shlex.split(init("js", tmp_path)[-1])[-1])
    body = """(verb, args, call) => {
      const own = JSON.parse("9007199254740993");
      return [styles[0].n, args.n, call.providerOptions.n].map((given) => given === own);
    }"""
    fill_in(tmp_path / FOLDER / "adapter.js", {'(verb, args, call) => todo("generate", "RESULT-2")': body})
    long = {"n": 2**53 + 1}

    with running(command, tmp_path) as probe:
        answer = probe.run(styles=[long], args=long, options={"providerOptions": long})

    assert answer["result"] == [True, True, True]


def test_a_null_field_of_a_record_is_left_out_and_a_null_in_data_stays(probe, request):
    data = [None, {"a": None, "files": None, "metadata": {"b": None}}]
    result = {"files": [{"url": "u", "path": None}], "text": None, "unread": data}
    tool = {"name": "t", "title": None, "inputSchema": {"properties": {"p": {"items": None, "enum": [None]}}}}

    assert probe.run(verb="speech", args=result)["result"] == {"files": [{"url": "u"}], "unread": data}
    assert probe.run(op="tool", tool="t", args={"jobId": None, "unread": data})["result"] == {
        "isError": True,
        "metadata": {"unread": data},
    }
    assert probe.run(op="tools", styles=[tool])["result"] == [
        {"name": "t", "inputSchema": {"properties": {"p": {"enum": [None]}}}}
    ]
    assert probe.run(op="tools", styles=[])["result"] == []
    is_go = request.node.callspec.params["built_probe"] == "go"  # where it is a nil slice, and so empty
    assert probe.run(verb="speech", args={"files": None})["result"] == ({"files": []} if is_go else {})


def test_the_process_has_the_variables_of_the_call_and_no_others(probe):
    for env in [{"KEY": "first é", "OTHER": "1"}, {"KEY": "second"}, {}]:
        assert probe.run(env=env)["result"]["env"] == env


def test_the_engine_lives_until_the_styles_change(probe):
    styles = [[{"n": 1}], [{"n": 1}], [{"n": True}], [{"n": 2**53}], [{"n": 2**53 + 1}]]

    assert [probe.run(styles=each)["result"]["calls"] for each in styles] == [1, 2, 1, 1, 1]


def test_a_cancel_ends_one_call_and_not_the_next(probe):
    cancelled, later = probe.run(options={"cancelAfterProgress": 1}), probe.run()

    assert cancelled["error"]["code"] == "cancelled"
    assert cancelled["progress"] == [{"verb": "image", "jobId": "j", "status": "a"}]
    assert [update["status"] for update in later["progress"]] == ["a", "b"]
    assert "error" not in later
    # A tool may make a result with isError of it.
    assert probe.run(op="tool", tool="t", options={"cancelAfterProgress": 1})["error"]["code"] == "cancelled"


def test_the_clock_follows_the_harness_during_the_call_and_after_it(probe):
    assert probe.run(verb="video") == {"type": "sleep", "id": "1", "ms": 40}
    probe.send(type="time", id="1", nowMs=45)
    assert probe.receive() == {"type": "event", "id": "1", "event": {"name": "due"}}
    assert probe.receive()["result"] == 45

    probe.send(type="time", id="1", nowMs=100)
    assert probe.receive() == {"type": "ack", "id": "1"}
    assert "result" in probe.run()

    probe.send(type="time", id="1", nowMs=500)
    while (message := probe.receive())["type"] == "ack":  # a timer that blocks has its ack later
        pass
    assert message == {"type": "sleep", "id": "1", "ms": 7}
    probe.send(type="time", id="1", nowMs=507)
    while (message := probe.receive())["type"] == "ack":
        pass
    assert message == {"type": "event", "id": "1", "event": {"name": "late"}}


def test_what_an_engine_took_when_it_was_made_speaks_for_each_later_call(probe):
    def talk(now_ms, **keys):
        asked = probe.run(verb="talking", **keys)
        id = str(probe.calls)
        assert asked == {"type": "sleep", "id": id, "ms": 40}
        probe.send(type="time", id=id, nowMs=now_ms)
        assert probe.receive() == {"type": "event", "id": id, "event": {"name": "due"}}
        return probe.receive()

    answers = [talk(50, env={"KEY": "a"}), talk(40, env={"KEY": "b"}), talk(45)]
    cancelled = talk(40, options={"cancelAfterProgress": 1})

    assert [answer["result"] for answer in answers] == [[50, 1], [40, 2], [45, 3]]
    assert [[update["status"] for update in answer["progress"]] for answer in answers] == [["a"], ["b"], [""]]
    assert cancelled["error"]["code"] == "cancelled"


def test_a_hello_for_real_time_is_answered_without_the_clock(probe):
    probe.send(type="hello", protocol=1)
    assert probe.receive()["capabilities"] == ["core", "clock"]

    probe.send(type="hello", protocol=1, realTime=True)
    assert probe.receive()["capabilities"] == ["core"]
    assert probe.run(verb="talking")["result"] == "no clock"


def test_messages_for_an_unknown_call_are_ignored(probe):
    probe.send(type="time", id="99", nowMs=5)
    probe.send(type="cancel", id="99")
    probe.send(type="of-a-later-version", id="99")

    assert probe.run()["result"]["calls"] == 1


def test_the_python_adapter_around_an_engine_that_reads_the_environment_passes(tmp_path):
    first_case = shlex.split(init("python", tmp_path)[-2])[-2:]
    fill_in(tmp_path / FOLDER / "adapter.py", AROUND_THE_REFERENCE)
    # Where an adapter has a part: data, variables, errors, progress, cancels, tools and a kept engine.
    topics = ["arguments", "numbers", "results", "routing", "styles", "tools", "variables", "verbs"]
    patterns = [*(f"core/{topic}" for topic in topics), "POLL-7", "CANCEL-1", "CANCEL-2"]
    chosen = [word for pattern in patterns for word in ("-k", pattern)]
    adapter = python_command(f"{FOLDER}/adapter.py")

    done, cases = run_gate(tmp_path, "--adapter", adapter, "--jobs", 2, *first_case, *chosen)

    assert done.returncode == 0, done.stdout
    assert {case["verdict"] for case in cases.values()} - {"unsupported"} == {"pass"}


def test_a_stub_on_one_face_or_in_one_call_is_never_a_pass_and_hides_no_harm(tmp_path):
    cli("init", "python", cwd=tmp_path)
    only_generate = {old: new for old, new in AROUND_THE_REFERENCE.items() if "TOOL" not in old}
    fill_in(tmp_path / "adapter.py", only_generate)
    calls = [
        {"op": "tools", "error": {"$any": True}},  # the stub's answer would fit
        {key: CASE[key] for key in ("verb", "args", "script", "expectRequests", "result")},
    ]
    file = write_cases(
        tmp_path,
        case_json(name="function", faces=["function"]),
        case_json(name="both"),
        case_json(name="first_call", faces=["function"], calls=calls, **dict.fromkeys(calls[1])),
        case_json(name="harm", requirements=["HARM-3"], result=None, error="no"),
    )

    _, cases = run_gate(tmp_path, "--adapter", python_command("adapter.py"), "--cases", file)

    function, both, first_call, harm = cases.values()
    assert [case["verdict"] for case in cases.values()] == ["pass", "error", "error", "error"]
    message = (
        "is not finished: make call_tool() in adapter.py call your port. See: mediaconform explain TOOL-4"
    )
    assert both["failure"]["problems"] == [
        {"where": "the adapter", "message": message, "requirement": "PROTO-17"}
    ]
    assert "list_tools()" in first_call["failure"]["problems"][0]["message"]
    assert [case.get("harms") for case in (function, both, harm)] == [None, None, ["false-success"]]
