import base64
import json
import socket
from io import BytesIO

import pytest
from calling_kit import DONE, JOB_STYLE, KEY, PICTURE, RUNNING, STARTED, finished

from mediaconform import styles
from mediaconform.cli.calling.stand_ins import generated
from mediaconform.conformance.casefile.sharing import merge_patch
from mediaconform.fake_server.content import whole
from mediaconform.reference import load_style
from mediaconform.reference.binary import EXTENSIONS, validate
from mediaconform.reference.core.style import read_api
from mediaconform.reference.download.labels import Label, type_and_extension
from mediaconform.reference.safety.credentials import header_variables

PRIVATE = b"ORIGINAL" * 900
MEDIA = {
    "image": whole({"png": [9, 9]}) + PRIVATE,
    "video": b"\0\0\0\x10ftypmp42\0\0\0\0" + PRIVATE,
    "speech": b"\xff\xfb\x90\0" + PRIVATE,
}
TYPES = {"image": "image/png", "video": "video/mp4", "speech": "audio/mpeg"}
SIGNATURE = "c2lnbmF0dXJl0a1b2c3d4e5f"
SIGNED = f"{{cdn}}/{SIGNATURE}/file?X-Amz-Signature={SIGNATURE}&e=1"
RECORD = ("--record", "case.json")


def replies(style, verb):
    """What each provider says in a call that succeeds, before any download."""
    inline = base64.b64encode(MEDIA.get(verb, b"")).decode()
    job = {"_id": "j1", "current_status": "completed", "image_urls": [SIGNED], "result_url": SIGNED}
    item = {"filename": "a", "subfolder": "", "type": "output", "fullpath": "/home/me/out/a"}
    video = {"type": "video", "uri": SIGNED}
    part = {"inlineData": {"mimeType": "image/png", "data": inline}, "thoughtSignature": SIGNATURE}
    if verb in ("transcribe", "cloneVoice"):
        return [{"text": f"hello {KEY}", "voice_id": "v1"}]
    if style == "tensorscale" or (verb == "speech" and style != "a2e"):
        return []
    if (style, verb) == ("xai", "video"):
        return [{"request_id": "j1"}, {"status": "done", "video": {"url": SIGNED}}]
    return {
        "a2e": [{"code": 0, "data": [job] if verb == "image" else job}, {"code": 0, "data": job}],
        "bfl": [
            {"id": "j1", "polling_url": "{server}/get?id=j1"},
            {"status": "Ready", "result": {"sample": SIGNED}},
        ],
        "comfyui": [
            {"name": "in.png"},
            {"prompt_id": "j1"},
            *[{}, {"queue_running": [[0, "j1"]]}] * 8,
            {"j1": {"status": {"status_str": "success"}, "outputs": {"9": {"images": [item]}}}},
        ],
        "fal": [
            {"upload_url": SIGNED, "file_url": SIGNED},
            {},
            {"request_id": "j1", "status_url": "{server}/status", "response_url": "{server}/result"},
            {"status": "COMPLETED"},
            {"images": [{"url": SIGNED}], "video": {"url": SIGNED}},
        ],
        "gemini": [{"candidates": [{"content": {"parts": [part]}}]}]
        if verb == "image"
        else [{"id": "j1"}, {"status": "completed", "steps": [{"content": [video]}]}],
        "luma": [{"id": "j1"}, {"state": "completed", "output": [{"url": SIGNED}]}],
        "replicate": [
            {"urls": {"get": "{server}/files/1"}},
            {"id": "j1"},
            {"status": "succeeded", "output": SIGNED},
        ],
        "runway": [{"id": "j1"}, {"status": "SUCCEEDED", "output": [SIGNED]}],
    }.get(style, [{"data": [{"b64_json": inline}]}])


def assert_nothing_private(user):
    text = (user.folder / "case.json").read_text()
    in_base64 = [base64.b64encode(PRIVATE[shift:][:12]).decode() for shift in range(3)]
    for private in (
        KEY,
        SIGNATURE,
        "ORIGINAL",
        PRIVATE[:8].hex(),
        *in_base64,
        "127.0.0.1",
        "/home/",
        str(user.folder),
    ):
        assert private not in text


@pytest.mark.parametrize(
    ("name", "verb"), [(name, verb) for name in styles.names() for verb in load_style(name)["verbs"]]
)
def test_every_bundled_verb_records_a_case_that_replays(user, name, verb):
    style = merge_patch(load_style(name), {"verbs": {verb: {"poll": {"intervalMs": 1}}}})
    (user.folder / "in.png").write_bytes(MEDIA["image"])
    (user.folder / "in.mp3").write_bytes(MEDIA["speech"])
    args = {
        "speech": ["text=hi", *{"openai": ["model=m1"], "elevenlabs": ["voice=v1"]}.get(name, [])],
        "transcribe": [f"audio={user.folder}/in.mp3"],
        "cloneVoice": ["name=me", "samples=in.mp3", "samples=in.mp3"],
    }.get(verb, ["prompt=a fox"])
    if rules := style["verbs"][verb].get("params", {}).get("image"):
        args += [
            f"image={user.fake.origins['cdn']}/in.png?sig={SIGNATURE}"
            if rules["file"] == "url"
            else "image=in.png"
        ]
    if name == "comfyui":
        args += ['graph:={"6": {"inputs": {"text": ""}}, "10": {"inputs": {"image": ""}}}', "imageNode=10"]
    media = {
        "bytes": {"base64": base64.b64encode(MEDIA.get(verb, b"")).decode()},
        "headers": {"Set-Cookie": SIGNATURE},
    }
    user.fake.load({"script": [*({"body": body} for body in replies(name, verb)), media]})
    where = ["--base-url", user.fake.origins["server"], "--allow-private-origin", user.fake.origins["cdn"]]
    env = dict.fromkeys([*style.get("auth", {}).get("env", ()), *header_variables(read_api(style))], KEY)

    done = user.run(
        "call", verb, *user.style(style), *where, *RECORD, *(f"--arg={arg}" for arg in args), env=env
    )

    assert done.returncode == 0, done.stderr
    assert_nothing_private(user)
    case = user.replays()
    assert [file["mimeType"] for file in case["result"]["files"]] == ([TYPES[verb]] if verb in TYPES else [])
    assert case["expectRequests"][0]["path"] == user.fake.journal[0].target


@pytest.mark.parametrize("mime_type", EXTENSIONS)
def test_generated_media_is_whole_and_of_the_same_type(mime_type):
    media = whole(generated(mime_type, 3))

    assert validate(media).mime_type == mime_type
    assert type_and_extension(BytesIO(media), Label(""))[0] == mime_type


EXPIRED = {"status": 403, "rawBody": f"<Error><Provided>{SIGNATURE}</Provided></Error>"}
ON_CDN = {"body": {"state": "ok", "url": SIGNED}}


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        (
            [{"status": 401, "body": {"error": f"bad key {KEY}, see https://example.com/keys"}}],
            "provider_error",
        ),
        ([{"fault": "reset"}], "transport"),
        ([STARTED, {"body": {"state": "bad", "why": "{dir} is {state}", "$use": 1}}], "job_failed"),
        ([STARTED, {"status": 503}, {"fault": "close"}, {"rawBody": "<html>"}, DONE, PICTURE], "success"),
        ([STARTED, DONE, {"fault": "close"}, PICTURE], "success"),
        ([STARTED, DONE, {"status": 302, "headers": {"Location": f"b?sig={SIGNATURE}"}}, PICTURE], "success"),
        (
            [STARTED, {"headers": {"Content-Encoding": "gzip"}, "bytes": {"gzip": '{"state": "bad"}'}}],
            "job_failed",
        ),
        (
            [STARTED, DONE, {"rawBody": "\0ORIGINAL sound", "headers": {"Content-Type": "audio/L16"}}],
            "success",
        ),
        ([STARTED, DONE, EXPIRED, DONE, EXPIRED], "expired"),
        ([STARTED, DONE, {"rawBody": "<html>"}], "invalid_media"),
        ([STARTED, ON_CDN], "refused"),
        ([STARTED, RUNNING], "timeout"),
        ([{"fault": "hang"}], "timeout"),
    ],
)
def test_a_troubled_call_records_a_case_that_ends_the_same_way(user, script, ending):
    user.fake.load({"script": script})

    done = user.draw(*RECORD, *(["--timeout", "1"] if ending == "timeout" else []))

    assert json.loads(done.stdout).get("error", {"code": "success"})["code"] == ending
    assert user.replays().get("error", {"code": "success"})["code"] == ending
    assert_nothing_private(user)


def test_an_interrupted_call_and_its_resumption_are_both_recorded(user):
    user.fake.load({"script": [STARTED, RUNNING]})
    handle = json.loads(user.interrupt(*RECORD, after_requests=3).stdout)["error"]["handle"]
    user.fake.load({"script": [DONE, PICTURE]})

    user.run("call", "image", *user.style(), "--resume", json.dumps(handle), "--record", "resumed.json")

    assert user.replays()["error"] == {"code": "cancelled"}
    assert user.replays("resumed.json")["result"]["jobId"] == "j1"


def test_a_refused_connection_is_recorded(user):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        user.draw(*RECORD, "--base-url", f"http://127.0.0.1:{not_listening.getsockname()[1]}")

    assert user.replays()["error"] == {"code": "transport", "transient": True, "mayBeCharged": False}


def test_a_short_key_is_dropped_without_spoiling_the_replies(user):
    user.fake.load({"script": [{"body": {"id": "j1", "echo": "you sent e"}}, DONE, PICTURE]})

    user.draw(*RECORD, env={"ACME_KEY": "e"})

    case = user.replays()
    assert (case["script"][0]["body"]["echo"], case["result"]["status"]) == ("you sent redacted", "ok")


def test_a_long_run_of_polls_is_shortened(user):
    polls = [{"body": {"state": "running", "percent": percent}} for percent in range(40)]
    user.fake.load({"script": [STARTED, *polls, DONE, PICTURE]})

    user.draw(*RECORD)

    assert [reply["body"]["percent"] for reply in user.replays()["script"][1:-2]] == [0, 1, 2, 39]


def test_secrets_written_into_a_style_or_an_option_are_dropped(user):
    start = {"path": f"/jobs?key={SIGNATURE}", "query": {"token": SIGNATURE}, "json": {"api_key": SIGNATURE}}
    patch = {
        "_note": SIGNATURE,
        "headers": {"X-Mine": f"Token {SIGNATURE}"},
        "verbs": {"image": {"start": start}},
    }
    user.fake.load({"script": [{"body": {"id": "j1", "echo": f"got {SIGNATURE}"}}, DONE, PICTURE]})

    user.draw(*RECORD, "--provider-option", f"webhookSecret={SIGNATURE}", style=merge_patch(JOB_STYLE, patch))

    assert_nothing_private(user)
    assert user.replays()["expectRequests"][0]["headers"]["X-Mine"] == "Token redacted"


def test_a_recording_catches_a_changed_request(user):
    user.fake.load({"script": [STARTED, DONE, PICTURE]})
    user.draw(*RECORD)
    file = user.folder / "case.json"
    file.write_text(file.read_text().replace('"{prompt}"', '"the {prompt}"'))

    assert user.run("run", "--cases", "case.json").returncode == 1


@pytest.mark.parametrize("mishap", ["taken", "unwritable"])
def test_a_mishap_of_the_record_file_loses_nothing(user, mishap):
    user.fake.load({"script": [STARTED, RUNNING]})
    process = user.start("call", "image", *user.style(), "--arg=prompt=x", "--record", "tapes/case.json")
    process.stderr.readline()
    if mishap == "taken":
        (user.folder / "tapes/case.json").write_text("mine")
    else:
        (user.folder / "tapes").rmdir()
        (user.folder / "tapes").write_text("mine")
    user.fake.load({"script": [DONE, PICTURE]})

    done = finished(process)

    assert len(json.loads(done.stdout)["files"]) == 1
    if mishap == "taken":
        assert (user.folder / "tapes/case.json").read_text() == "mine"
        assert "Recorded in tapes/case-2.json" in done.stderr
    else:
        assert (done.returncode, "was not written" in done.stderr) == (1, True)
