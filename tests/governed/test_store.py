import asyncio
import shutil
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

        store.discard_unpublished(artifact.id)

        assert store.read(artifact) == FOX


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def without_tables(file):
    file.unlink()
    run_sql(file.parent, "PRAGMA journal_mode = WAL")


@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_bytes(b""), without_tables])
@pytest.mark.parametrize("uploads", [0, 1])
async def test_a_store_that_lost_its_journal_is_refused_and_left_alone(tmp_path, lose, uploads):
    with Store(tmp_path) as store:
        await governor_on(store, NOWHERE, approver=None).dispatch(CALLER, DRAW)
        for _ in range(uploads):
            await store.add(CHAT, FOX, "image/png", run="r1")
    lose(tmp_path / "store.sqlite")
    before = contents(tmp_path)

    with pytest.raises(MediaError, match=r"has been used, but store\.sqlite is missing or empty"):
        Store(tmp_path)

    assert contents(tmp_path) == before


@pytest.mark.parametrize("column", ["outcome", "arguments"])
@pytest.mark.parametrize("damage", ["'{\"stat'", "''", "'null'", "'[]'", "'{}'", "x'ff00'"])
async def test_a_damaged_record_is_our_error(tmp_path, column, damage):
    run_sql(tmp_path, Path(__file__).with_name("store-v1.sql").read_text())
    run_sql(tmp_path, f"UPDATE invocations SET {column} = {damage} WHERE state = 'finished'")

    with Store(tmp_path) as store, pytest.raises(MediaError, match=r"record of invocation .* is damaged"):
        await governor_on(store, NOWHERE, transport=no_transport).dispatch(CALLER, DRAW)


async def test_a_locked_store_lets_the_event_loop_go_on(tmp_path, fake_server):
    fake_server.load({"script": [{"headers": {"Content-Type": "image/png"}, "bytes": {"png": [2, 2]}}]})
    with Store(tmp_path) as store, closing(sqlite3.connect(tmp_path / "store.sqlite")) as other:

        def lock_for_a_while(event=None):
            # Only the loop can unlock it, so a wait that blocks the loop fails.
            other.execute("BEGIN IMMEDIATE")
            asyncio.get_running_loop().call_later(0.03, other.rollback)

        def on_event(event):
            if event["name"] != "tool.call.finished":
                lock_for_a_while()

        governor = governor_on(store, fake_server.origins["server"], on_event=on_event)
        lock_for_a_while()
        assert len(governor.roster(CHAT)) == 2
        outcome = await governor.dispatch(CALLER, DRAW)
        lock_for_a_while()
        await store.add(CHAT, FOX, "image/png", run="r1")

        assert (outcome["status"], len(store.artifacts(CHAT))) == ("succeeded", 2)


async def test_pruning_removes_only_what_has_expired(tmp_path):
    with Store(tmp_path) as store:
        old, half_gone, *kept = [
            await store.add(CHAT, FOX, "image/png", run="r1", expires_at=at) for at in (0, 100, 101, None)
        ]
        shutil.rmtree(store.path_of(half_gone).parent)

        assert await store.prune(now=100) == [old, half_gone]

        assert store.artifacts(CHAT) == kept
        assert set(files_in(tmp_path)) == set(map(store.path_of, kept))
        assert await store.prune() == kept[:1]


def test_damage_that_would_show_only_after_paying_is_found_first(tmp_path):
    Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'artifacts'")
        [(size,)] = connection.execute("PRAGMA page_size")
    with (tmp_path / "store.sqlite").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))

    with pytest.raises(MediaError, match=r"cannot use the store in .*(damaged|malformed)"):
        Store(tmp_path)
