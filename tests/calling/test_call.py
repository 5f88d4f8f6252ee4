import base64
import json
import os
import pty
import signal
from pathlib import Path

import pytest
from calling_kit import DONE, JOB_STYLE, KEY, PICTURE, RUNNING, STARTED
from harness_kit import STYLE as CORE_STYLE

from mediaconform import styles
from mediaconform.conformance.casefile.sharing import merge_patch
from mediaconform.fake_server.content import whole
from mediaconform.reference import load_style

FOX = whole(PICTURE["bytes"])
INLINE = {"body": {"data": [{"b64_json": {"$base64": PICTURE["bytes"]}}]}}


def printed_command(done, lead):
    return next(line for line in done.stderr.splitlines() if line.startswith(lead)).partition(": ")[2]


def test_files_are_saved_by_default(user):
    user.fake.load({"script": [STARTED, RUNNING, DONE, PICTURE]})

    done = user.draw()

    saved = Path(json.loads(done.stdout)["files"][0]["path"])
    assert (done.returncode, saved.parent, saved.read_bytes()) == (0, user.folder, FOX)


def test_a_tools_name_gives_the_tools_answer(user):
    user.fake.load({"script": [STARTED, DONE]})

    answer = json.loads(user.draw("--no-save", name="generate_image").stdout)

    assert (answer["isError"], answer["output"]) == (
        False,
        f"image ready: {user.fake.origins['server']}/a.png",
    )


def test_values_are_typed_by_their_argument(user):
    user.fake.load({"script": [STARTED, DONE]})
    (user.folder / "é x.png").write_bytes(FOX)
    (user.folder / "extra.json").write_text('\ufeff{"a": [1]}\r\n')
    args = ["prompt=123", "seed=18446744073709551615", "n=2", "negativePrompt=true", "node=10"]
    args += ["extra:=@extra.json", "image=é x.png", 'image:="é x.png"']
    options = ["--provider-option", "steps=4", "--provider-option", 'tag:="4"', "--no-save"]

    user.run("call", "image", *user.style(), *options, *(f"--arg={arg}" for arg in args))

    assert json.loads(user.fake.journal[0].body) == {
        "prompt": "123",
        "seed": 2**64 - 1,
        "n": 2,
        "negativePrompt": "true",
        "node": "10",
        "extra": {"a": [1]},
        "steps": 4,
        "tag": "4",
        "images": ["data:image/png;base64," + base64.b64encode(FOX).decode()] * 2,
    }


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--arg", "seed=1.5"], "whole number"),
        (["--arg", "seed"], "KEY=VALUE"),
        (["--arg", "prompt=again"], "given twice"),
        (["--arg", "colour=red"], "It takes: prompt"),
        (["--arg", "extra:={"], "not JSON"),
        (["--arg", "image=gone.png"], "cannot be read"),
        (["--arg", "image=my style.json"], "not a known image"),
        (["--style", "opnai"], "neither a file nor a bundled style"),
        (["--base-url", "nowhere"], "http(s) URL"),
        (["--out", "my style.json"], "cannot write"),
        (["--record", "my style.json"], "there already"),
        (["--record", "my style.json/case.json"], "cannot write"),
        (["--resume", "{}"], "no arguments"),
        (["--colour"], "No such option"),
    ],
)
def test_bad_input_is_refused_as_json_and_nothing_is_sent(user, words, said):
    done = user.draw(*words)

    assert (done.returncode, user.requests) == (2, [])
    assert said in json.loads(done.stdout)["error"]["message"]
    assert said in done.stderr


def test_a_path_is_not_sent_as_text_to_a_style_that_takes_only_urls(user):
    style = merge_patch(CORE_STYLE, {"verbs": {"image": {"args": {"image": "from"}}}})

    done = user.draw("--arg", "image=my style.json", style=style)

    assert (done.returncode, user.requests) == (2, [])


@pytest.mark.parametrize(
    ("keys", "status", "requests"),
    [([], 2, 0), (["OPENAI_API_KEY", "XAI_API_KEY"], 2, 0), (["XAI_API_KEY"], 0, 1)],
)
def test_with_no_style_only_a_sole_key_decides(user, keys, status, requests):
    user.fake.load({"script": [INLINE]})
    base_url = ["--base-url", user.fake.origins["server"]]

    done = user.run("call", "image", "--arg", "prompt=x", *base_url, env=dict.fromkeys(keys, KEY))

    assert (done.returncode, len(user.requests)) == (status, requests)


@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_job_resumes_from_the_printed_command(user, by):
    user.fake.load({"script": [{"body": {"id": "it's $(a) job"}}, RUNNING]})
    stopped = user.interrupt("--out", "my art", after_requests=2, by=by)
    user.fake.load({"script": [DONE, PICTURE]})

    resumed = user.shell(printed_command(stopped, "To resume"))

    assert stopped.returncode == (-by if by == signal.SIGKILL else 130)
    assert json.loads(resumed.stdout)["jobId"] == "it's $(a) job"
    assert [file.read_bytes() for file in (user.folder / "my art").iterdir()] == [FOX]
    assert {request.method for request in user.fake.journal} == {"GET"}


@pytest.mark.parametrize("name", ["image", "generate_image"])
@pytest.mark.parametrize(("poll", "code"), [(RUNNING, "timeout"), ({"status": 401}, "provider_error")])
def test_a_failure_after_the_start_resumes_from_its_output(user, name, poll, code):
    user.fake.load({"script": [STARTED, poll]})
    failed = user.draw(*(["--timeout", "1"] if code == "timeout" else []), name=name)
    (user.folder / "failed.json").write_text(failed.stdout)
    user.fake.load({"script": [DONE, PICTURE]})

    resumed = user.run("call", name, *user.style(), "--resume", "@failed.json")

    assert (failed.returncode, json.loads(failed.stdout)["error"]["code"]) == (1, code)
    assert json.loads(failed.stdout)["resume"] == printed_command(failed, "To resume")
    assert (resumed.returncode, user.requests) == (0, ["GET /jobs/j1", "GET /a.png"])


def test_a_private_origin_is_refused_with_the_option_that_allows_it(user):
    user.fake.load({"script": [STARTED, {"body": {"state": "ok", "url": "{cdn}/a.png"}}]})

    done = user.draw()

    assert (done.returncode, "--allow-private-origin" in done.stderr) == (1, True)


def test_the_printed_command_cancels_at_the_provider(user):
    user.fake.load({"script": [STARTED, RUNNING]})
    stopped = user.interrupt(after_requests=2)
    assert not any(request.startswith("DELETE") for request in user.requests)

    cancelled = user.shell(printed_command(stopped, "To cancel"))

    assert json.loads(cancelled.stdout) == {"cancelled": True, "status": "running"}
    assert user.requests[-1] == "DELETE /jobs/j1"


def test_an_interrupted_download_leaves_its_url(user):
    no_job = dict.fromkeys(("idPath", "poll", "done", "cancel")) | {"mode": "sync"}
    user.fake.load({"script": [DONE, {"fault": "hang"}]})

    stopped = user.interrupt(after_requests=2, style=merge_patch(JOB_STYLE, {"verbs": {"image": no_job}}))

    error = json.loads(stopped.stdout)["error"]
    assert (error["mayBeCharged"], error["unsaved"]) == (True, [f"{user.fake.origins['server']}/a.png"])


def test_a_result_outlives_a_closed_stdout_and_a_call_a_closed_stderr(user):
    user.fake.load({"script": [STARTED, DONE]})
    reader, writer = os.pipe()
    os.close(reader)

    done = user.draw("--no-save", stdout=writer, stderr=writer)

    os.close(writer)
    assert done.returncode == 1
    assert json.loads((user.folder / "result.json").read_text())["jobId"] == "j1"


def test_a_terminal_shows_the_jobs_status(user):
    user.fake.load({"script": [STARTED, DONE, PICTURE]})
    screen, terminal = pty.openpty()

    done = user.draw(stderr=terminal, env={"TERM": "xterm"})

    assert b"image on my style.json: ok" in os.read(screen, 65536)
    assert json.loads(done.stdout)["status"] == "ok"
    os.close(screen), os.close(terminal)


def test_the_image_tool_saves_a_file_and_logs_its_events(user):
    done = user.run(
        "call", "image_generate", "--arg=provider=mock", "--arg=prompt=hello", "--arg=output_dir=out"
    )

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)
    assert len(list((user.folder / "out").glob("*.png"))) == 1
    assert {"name" in json.loads(line) for line in done.stderr.splitlines()} == {True}


@pytest.mark.parametrize(
    ("seed", "reply", "status", "requests"),
    [
        ("7", {**PICTURE, "headers": {"Content-Type": "image/png"}}, 0, 1),
        ("7", {"status": 500}, 1, 1),
        ("-1", {}, 2, 0),
    ],
)
def test_a_governed_tool_is_approved_by_its_command(user, seed, reply, status, requests):
    user.fake.load({"script": [reply]})
    words = ["--base-url", user.fake.origins["server"], "--arg=prompt=123", f"--arg=seed={seed}"]

    done = user.run("call", "image.generate", *words, env={"TENSORSCALE_API_KEY": KEY})

    assert (done.returncode, len(user.requests)) == (status, requests), done.stderr
    if status == 0:
        assert Path(json.loads(done.stdout)["path"]).read_bytes() == FOX


def test_a_tool_with_its_own_call_refuses_to_record(user):
    done = user.run(
        "call", "image_generate", "--arg=provider=mock", "--arg=prompt=x", "--record", "case.json"
    )

    assert (done.returncode, "--arg, --out, --base-url" in done.stderr) == (2, True)


def test_doctor_tells_presence_and_never_a_value(user):
    done = user.run("doctor", env={"A2E_API_KEY": KEY, "GOOGLE_API_KEY": KEY, "FAL_KEY": " "})

    lines = {line.split()[0]: line for line in done.stdout.splitlines() if line}
    assert (done.returncode, set(styles.names()) - set(lines)) == (0, set())
    assert lines["a2e"].endswith("ready: A2E_API_KEY is set")
    assert lines["gemini"].endswith("ready: GOOGLE_API_KEY is set")
    assert lines["fal"].endswith("missing: set FAL_KEY")
    assert lines["comfyui"].endswith("needs no key")
    assert KEY not in done.stdout + done.stderr


@pytest.mark.parametrize("option", ['input:={"num_outputs":2}', "input.num_outputs=2"])
def test_a_nested_option_keeps_the_prompt(user, option):
    user.fake.load({"script": [{"status": 400}]})
    words = ["--style", "replicate", "--base-url", user.fake.origins["server"], "--provider-option", option]

    user.run("call", "image", *words, "--arg", "prompt=a fox", env={"REPLICATE_API_TOKEN": KEY})

    assert json.loads(user.fake.journal[0].body) == {"input": {"prompt": "a fox", "num_outputs": 2}}


@pytest.mark.parametrize(
    ("options", "sent"),
    [
        (["input.n=2", "input.size.h=3"], [{"input": {"text": "a fox", "n": 2, "size": {"w": 1, "h": 3}}}]),
        (["input=2"], []),
        (["input.tags.0=a"], []),
        (["input.n=2", 'input:={"n":3}'], []),
    ],
)
def test_an_option_drops_nothing_in_the_core_form_either(user, options, sent):
    entry = {"mode": "sync", "kind": "image", "start": {"path": "/go"}, "resultPath": "url"}
    entry |= {"args": {"prompt": "input.text"}, "defaults": {"input": {"size": {"w": 1}}}}
    user.fake.load({"script": [{"status": 400}]})

    words = [f"--provider-option={option}" for option in options]
    done = user.draw(*words, style={"baseUrl": "{server}", "verbs": {"image": entry}})

    assert [json.loads(request.body) for request in user.fake.journal] == sent
    assert done.returncode == (1 if sent else 2)


@pytest.mark.parametrize(("day", "word"), [("2001-01-06", "ended"), ("2999-01-06", "ends")])
def test_doctor_tells_when_a_default_ends(user, day, word):
    style = load_style("openai")
    style["verbs"]["image"]["params"]["model"]["ends"] = {"gpt-image-2.6-flare": day, "other": day}

    lines = user.run("doctor", *user.style(style)).stdout.splitlines()

    told = f"the default model gpt-image-2.6-flare {word} on {day}. Give another model"
    assert [line for line in lines if day in line] == [
        f"my style.json {name}: {told}" for name in ("image", "image_generate")
    ]


def test_an_http_error_shows_the_url_without_secrets(user):
    signed = {"body": {"state": "ok", "url": "{server}/" + KEY + "/a.png?signature=abc"}}
    user.fake.load({"script": [STARTED, signed, {"status": 451}]})

    done = user.draw()

    url = f"{user.fake.origins['server']}/***/a.png"
    assert f"The request went to {url}\n" in done.stderr
    assert json.loads(done.stdout)["error"]["url"] == url
