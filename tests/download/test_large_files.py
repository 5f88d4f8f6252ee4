"""Size costs no memory, and a disk that fills up leaves nothing half-written."""

import base64
import json
import subprocess
import sys
from pathlib import Path

import pytest
from layer_kit import finished_job, job_style

from mediaconform.fake_server import ThreadedFakeServer, content

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and sets a file size limit")
MIB, GIB = 2**20, 2**30

# VmHWM starts afresh at exec, whereas ru_maxrss would carry over the size of the test process.
ENGINE = r"""
import json, re, resource, sys
from mediaconform.reference import Host, MediaError, create_media

style, options, disk_bytes, brief = json.loads(sys.argv[1])
if disk_bytes is not None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (disk_bytes, disk_bytes))
media = create_media(style, Host(env={"KEY": "test-key"}))
try:
    outcome = media.generate_blocking("image", {"prompt": "fox"}, **options)
except MediaError as error:
    outcome = error.to_json()
peak_kib = int(re.search(r"VmHWM:\s*(\d+)", open("/proc/self/status").read())[1])
print(json.dumps({**outcome, **({"replies": None} if brief else {}), "peakMib": peak_kib / 1024}))
"""


def picture(size):
    return {"pad": {"png": [2, 2]}, "toLength": size}


def sync_style(output):
    start = {"path": "/draw", "json": {"prompt": "{prompt}"}}
    image = {"mode": "sync", "kind": "image", "params": {"prompt": {}}, "start": start, "output": output}
    return {"verbs": {"image": image}}


def download(folder, *replies, **how):
    job = [{"body": body} for body in finished_job(["{server}/file"] * len(replies))]
    return outcome_of(folder, [*job, *replies], **how)


def outcome_of(folder, script, disk_bytes=None, style=None, brief=False, **options):
    """The outcome of a call in a process of its own, and the number of requests that it made."""
    with ThreadedFakeServer() as fake:
        fake.load({"script": script})
        located = (style or job_style()) | {"baseUrl": fake.origins["server"]}
        task = [located, {"output_dir": str(folder), **options}, disk_bytes, brief]
        command = [sys.executable, "-B", "-c", ENGINE, json.dumps(task)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout), len(fake.journal)


def test_a_gibibyte_takes_under_100_mib_of_memory(tmp_path, record_property):
    outcome, _ = download(tmp_path, {"bytes": picture(GIB)}, max_download_bytes=4 * GIB)
    (file,) = outcome["files"]
    size_on_disk = Path(file["path"]).stat().st_size
    Path(file["path"]).unlink()  # pytest keeps its last few folders

    record_property("peak_mib", outcome["peakMib"])
    assert size_on_disk == file["sizeBytes"] == GIB
    assert file["sha256"] == content.sha256(picture(GIB))
    assert outcome["peakMib"] < 100


@pytest.mark.parametrize(
    "reply",
    [
        {"bytes": picture(MIB + 1), "fault": "hang", "afterBytes": 1},
        {"bytes": picture(100), "endless": True},
        {"bytes": {"gzip": picture(128 * MIB)}, "headers": {"Content-Encoding": "gzip"}},
    ],
    ids=["declared", "endless", "compressed"],
)
def test_a_file_past_the_cap_is_refused_and_says_how_to_raise_it(reply, tmp_path):
    outcome, requests = download(tmp_path, reply, max_download_bytes=MIB)

    assert outcome["code"] == "too_large"
    assert "1048576 bytes" in outcome["message"]
    assert "maxDownloadBytes" in outcome["message"]
    assert outcome["peakMib"] < 100
    assert requests == 3
    assert list(tmp_path.iterdir()) == []


def test_63_mib_of_empty_lists_is_refused_before_they_are_built(tmp_path):
    lists = ["[", {"repeat": "[],", "times": 21 * MIB}, "[]]"]
    outcome, _ = outcome_of(tmp_path, [{"bytes": {"gzip": lists}, "headers": {"Content-Encoding": "gzip"}}])

    assert (outcome["code"], outcome["message"]) == ("too_large", "image: the reply has over 1000000 values")
    assert outcome["peakMib"] < 300


@pytest.mark.parametrize(
    "strings",
    [
        {"repeat": ['"', "a" * 59, '😀",'], "times": 990_000},
        {"repeat": ['"', "a" * 51, '\\ud83d\\ude00",'], "times": 990_000},
        {"repeat": ['"', "a" * 63, '",'], "times": 990_000},
        {"repeat": '"a😀",', "times": 990_000},
        ['"😀', {"repeat": "a" * 1024, "times": 63 * 1024}, '",'],
        ['"😀", "', {"repeat": "a" * 1024, "times": 63 * 1024}, '",'],
    ],
    ids=["emoji", "escaped", "plain", "short", "one wide string", "an emoji beside media"],
)
def test_no_reply_within_the_caps_takes_300_mib(strings, tmp_path):
    outcome, _ = outcome_of(tmp_path, [{"bytes": ['{"id": "", "junk": [', strings, '""]}']}], brief=True)

    assert outcome["mayBeCharged"]
    assert outcome["peakMib"] < 300


def test_a_data_uri_of_escapes_takes_little_memory(tmp_path):
    job = ['{"state": "ok", "url": "data:image/bmp,', {"repeat": "%00", "times": 2 * MIB}, '"}']
    outcome, _ = outcome_of(tmp_path, [{"body": {"id": "j1"}}, {"bytes": job}])

    assert outcome["files"][0]["sizeBytes"] == 2 * MIB
    assert outcome["peakMib"] < 150


def test_the_error_for_a_flood_of_files_stays_small(tmp_path):
    flood = [{"body": body} for body in finished_job(["{server}/file"] * 20_000)]
    outcome, requests = outcome_of(tmp_path, flood)

    assert (outcome["code"], len(outcome["unsaved"]), requests) == ("too_large", 10_000, 2)


@pytest.mark.parametrize(
    ("size", "disk_bytes"), [(2000, 1000), (5 * MIB, 2 * MIB + 1), (17 * MIB, MIB), (18 * MIB, 17 * MIB)]
)
@pytest.mark.parametrize("output", [{"base64Path": "image"}, {"body": True}], ids=["base64", "the body"])
def test_inline_media_outlives_a_disk_that_fills_up(output, size, disk_bytes, tmp_path):
    reply = {"bytes": picture(size)} if "body" in output else {"body": {"image": {"$base64": picture(size)}}}
    outcome, _ = outcome_of(tmp_path, [reply], disk_bytes, sync_style(output))

    assert (outcome["code"], outcome["mayBeCharged"]) == ("save_failed", True)
    assert [base64.b64decode(file["data"]) for file in outcome["inline"]] == [content.whole(picture(size))]


def test_a_full_disk_is_found_before_the_start(tmp_path):
    outcome, requests = download(tmp_path, {"bytes": picture(100)}, disk_bytes=0)

    assert (outcome["code"], outcome["mayBeCharged"], requests) == ("save_failed", False, 0)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("size", [1001, MIB], ids=["at the last flush", "in the body"])
def test_a_disk_that_fills_up_keeps_the_whole_files_and_the_way_back(size, tmp_path):
    outcome, _ = download(tmp_path, {"bytes": picture(size)}, {"bytes": picture(1000)}, disk_bytes=1000)

    assert outcome["code"] == "save_failed"
    assert str(tmp_path) in outcome["message"]
    assert (len(outcome["unsaved"]), outcome["handle"]["jobId"]) == (1, "j1")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content.whole(picture(1000))]
