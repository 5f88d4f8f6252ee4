import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from governed_kit import CALLER, CHAT, DRAW, FOX, files_in, governor_on
from layer_kit import NOWHERE

from mediaconform.reference import MediaError
from mediaconform.reference.governed import Conversation, Store, ToolCall


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / "store.sqlite")) as connection:
        connection.executescript(script)


def no_transport():
    raise AssertionError("nothing may be sent")


async def test_a_store_of_version_1_opens_and_remembers_what_was_paid_for(tmp_path):
    run_sql(tmp_path, Path(__file__).with_name("store-v1.sql").read_text())

    with Store(tmp_path) as store:
        governor = governor_on(store, NOWHERE, approver=None, transport=no_transport)
        outcomes = [
            await governor.dispatch(CALLER, ToolCall(DRAW.tool, DRAW.args, id)) for id in ("c1", "c2", "c3")
        ]
        (artifact,) = store.artifacts(CHAT)
        versions = {tool["version"] for tool in governor.roster(Conversation("t1", "p1", "old"))}

    assert [outcome["status"] for outcome in outcomes] == ["succeeded", "uncertain", "denied"]
    assert (artifact.id, artifact.size_bytes) == (outcomes[0]["result"]["artifact_id"], len(FOX))
    assert store.path_of(artifact) == tmp_path / "files" / artifact.id / "content"
    assert versions == {"1.0.0"}


def test_a_newer_store_is_refused_and_left_alone(tmp_path):
    run_sql(tmp_path, "CREATE TABLE later (x); PRAGMA user_version = 2;")
    before = (tmp_path / "store.sqlite").read_bytes()

    with pytest.raises(MediaError, match=r"has version 2, and this one reads 1\. Upgrade"):
        Store(tmp_path)

    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"store.sqlite": before}


def test_a_damaged_store_is_an_error_and_is_not_started_afresh(tmp_path):
    (tmp_path / "store.sqlite").write_text("not a database, " * 100)

    with pytest.raises(MediaError, match=r"cannot use the store in .*not a database"):
        Store(tmp_path)

    assert (tmp_path / "store.sqlite").read_text() == "not a database, " * 100


async def test_an_upload_cannot_take_the_place_of_another_or_leave_the_folder(tmp_path):
    with Store(tmp_path / "store") as store:
        first = await store.add(CHAT, FOX, "image/png", run="r1", name="../fox é.png")

        for id in (first.id.upper(), "../outside"):
            with pytest.raises(MediaError, match="is taken, or is not a UUID"):
                await store.add(CHAT, b"other", "image/png", run="r1", id=id)

        assert (store.artifacts(CHAT), store.read(first)) == ([first], FOX)
        assert files_in(tmp_path) == [store.path_of(first)]


async def test_an_upload_that_breaks_off_leaves_nothing(tmp_path):
    def pieces():
        yield FOX
        raise RuntimeError("the user left")

    with Store(tmp_path) as store:
        with pytest.raises(RuntimeError):
            await store.add(CHAT, pieces(), "image/png", run="r1")

        assert (store.artifacts(CHAT), files_in(tmp_path)) == ([], [])


async def test_a_published_artifact_is_never_discarded(tmp_path):
    with Store(tmp_path) as store:
        artifact = await store.add(CHAT, FOX, "image/png", run="r1")

        store.discard(artifact.id)

        assert store.read(artifact) == FOX
