"""Paid media that the store does not take reaches the host."""

import json
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from governed_kit import CALLER, CHAT, DRAW, ENV, FOX, files_in, governor_on, release, report_of, start_host
from toolchains import need_a_box

from mediaconform.fake_server import content
from mediaconform.reference import MediaError
from mediaconform.reference.governed import Store, database

MIB = 2**20
PNG = {"pad": {"png": [2, 2]}, "toLength": 3 * MIB}
JPEG = [{"hex": "ffd8ffe0"}, "a photograph" * 30_000, {"hex": "ffd9"}]
AS_PNG = {"Content-Type": "image/png"}


async def dispatch(store, fake_server, reply, **host):
    fake_server.load({"script": [reply]})
    return await governor_on(store, fake_server.origins["server"], **host).dispatch(CALLER, DRAW)


def only_file(folder):
    [file] = folder.iterdir()
    return file


@pytest.mark.parametrize(
    ("reply", "kept", "suffix"),
    [
        ({"headers": {"Content-Type": "application/octet-stream"}, "bytes": PNG}, PNG, ".png"),
        ({"headers": {"Content-Type": "image/jpeg"}, "bytes": JPEG}, JPEG, ".jpg"),
        ({"headers": AS_PNG, "bytes": JPEG}, JPEG, ".jpg"),
        ({"headers": AS_PNG | {"Content-Encoding": "gzip"}, "bytes": {"gzip": PNG}}, PNG, ".png"),
        ({"headers": AS_PNG, "bytes": {"hex": FOX[:40].hex()}}, {"hex": FOX[:40].hex()}, ".png"),
        (
            {"headers": AS_PNG, "bytes": PNG, "fault": "close", "afterBytes": 40},
            {"hex": FOX[:40].hex()},
            ".png",
        ),
    ],
    ids=["a generic label", "a jpeg", "a jpeg called a png", "compressed", "cut short", "broken off"],
)
async def test_media_that_is_refused_is_kept_outside_the_store(
    tmp_path, fake_server, temporary_folder, caplog, reply, kept, suffix
):
    with Store(tmp_path) as store:
        outcome = await dispatch(store, fake_server, reply)

        assert (outcome["status"] != "succeeded", store.artifacts(CHAT), files_in(tmp_path)) == (True, [], [])
    file = only_file(temporary_folder)
    assert (file.read_bytes(), file.suffix) == (content.whole(kept), suffix)
    assert file.name.startswith(outcome["invocation_id"])
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert str(file) in caplog.text
    assert file.name not in json.dumps(outcome)


@pytest.mark.parametrize(
    "reply",
    [
        {"headers": AS_PNG, "bytes": {"png": [2, 2]}},
        {"headers": {"Content-Type": "text/html"}, "bytes": f"<p>{ENV['TENSORSCALE_API_KEY']}</p>"},
        {"headers": {"Content-Type": "text/html"}, "bytes": "<html>" * 9, "fault": "hang", "afterBytes": 12},
        {"status": 500, "headers": AS_PNG, "bytes": {"png": [2, 2]}},
    ],
    ids=["a success", "a page with the key", "a page that never ends", "an error"],
)
async def test_nothing_else_is_kept(tmp_path, fake_server, temporary_folder, caplog, reply):
    with Store(tmp_path) as store:
        await dispatch(store, fake_server, reply)

    assert (list(temporary_folder.iterdir()), caplog.text) == ([], "")


async def test_a_whole_file_outlives_a_journal_that_stays_locked(tmp_path, fake_server, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0)
    (chosen := tmp_path / "chosen").mkdir()
    with (
        Store(tmp_path / "store", rescue_dir=chosen) as store,
        closing(sqlite3.connect(tmp_path / "store/store.sqlite")) as other,
    ):

        def lock_once_sent(event):
            if event["name"] == "tool.call.started":
                other.execute("BEGIN IMMEDIATE")

        with pytest.raises(MediaError, match="kept it locked"):
            await dispatch(store, fake_server, {"headers": AS_PNG, "bytes": PNG}, on_event=lock_once_sent)

    assert only_file(chosen).read_bytes() == content.whole(PNG)
    assert files_in(tmp_path / "store") == []


def test_a_whole_file_outlives_a_store_whose_disk_fills_up(tmp_path, fake_server, temporary_folder):
    need_a_box()
    fake_server.load({"script": [{"headers": AS_PNG, "bytes": PNG}]})
    on_a_small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(MIB), "--tmpfs", str(tmp_path)]

    release(host := start_host(tmp_path, fake_server.origins["server"], within=on_a_small_disk))

    assert report_of(host)["outcome"]["reason_code"] == "tool.media.not_stored"
    assert only_file(temporary_folder).read_bytes() == content.whole(PNG)


async def test_a_folder_that_cannot_take_the_file_is_named_and_the_outcome_stands(
    tmp_path, fake_server, caplog
):
    with Store(tmp_path / "store", rescue_dir=tmp_path / "missing") as store:
        outcome = await dispatch(store, fake_server, {"headers": AS_PNG, "bytes": JPEG})

    assert outcome["reason_code"] == "tool.media.invalid"
    assert "cannot be kept" in caplog.text
    assert str(tmp_path / "missing") in caplog.text


def test_the_command_says_where_the_file_is(tmp_path, fake_server, temporary_folder, monkeypatch):
    fake_server.load({"script": [{"headers": AS_PNG, "bytes": JPEG}]})
    monkeypatch.setenv(*next(iter(ENV.items())))
    command = [
        Path(sys.executable).with_name("mediaconform"),
        "call",
        "image.generate",
        "--arg",
        "prompt=a fox",
    ]

    done = subprocess.run(
        [*command, "--base-url", fake_server.origins["server"]], cwd=tmp_path, capture_output=True, text=True
    )

    assert done.returncode == 1
    assert str(only_file(temporary_folder)) in done.stderr
