"""What the cases cannot set up: odd file systems, calls at the same time, and arbitrary results."""

import asyncio
import errno
import hashlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from layer_kit import FOX, NOWHERE, finished_job, mocked

from mediaconform.reference import MediaError
from mediaconform.reference.download import inline


def save_fox(folder):
    media, _ = mocked(*finished_job(f"{NOWHERE}/fox"), FOX)
    return media.image("fox", output_dir=folder)


async def test_a_file_system_without_links_still_overwrites_nothing(tmp_path, monkeypatch):
    def no_links(*_):
        raise OSError(errno.EPERM, "not permitted")

    monkeypatch.setattr(Path, "hardlink_to", no_links)
    first = Path((await save_fox(tmp_path))["files"][0]["path"])
    first.write_bytes(b"edited")

    await save_fox(tmp_path)

    on_disk = {file.stem: file.read_bytes() for file in tmp_path.iterdir()}
    assert on_disk == {first.stem: b"edited", f"{first.stem}-2": FOX}


async def test_calls_at_the_same_time_share_one_whole_file(tmp_path):
    results = await asyncio.gather(*(save_fox(tmp_path) for _ in range(8)))

    (file,) = tmp_path.iterdir()
    assert file.read_bytes() == FOX
    assert {result["files"][0]["path"] for result in results} == {str(file)}


async def test_the_event_loop_goes_on_while_a_file_that_exists_is_compared(tmp_path, monkeypatch):
    loop, file_digest, turns = asyncio.get_running_loop(), hashlib.file_digest, []

    def digest_after_a_turn_of_the_loop(*args):
        turns.append(asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result(timeout=30))
        return file_digest(*args)

    first = await save_fox(tmp_path)
    monkeypatch.setattr(hashlib, "file_digest", digest_after_a_turn_of_the_loop)

    assert await save_fox(tmp_path) == first
    assert len(turns) == 1


async def test_a_folder_that_cannot_be_written_does_not_stop_a_cancel(tmp_path):
    (tmp_path / "taken").touch()
    media, _ = mocked({"state": "busy"}, output_dir=tmp_path / "taken")
    handle = {"handleVersion": 1, "verb": "image", "jobId": "j1", "origin": NOWHERE}

    assert await media.cancel_job(handle) == {"cancelled": True, "status": "busy"}


@pytest.mark.parametrize("url", ["http://", "http://[::1", "http://a:b/", "http://xn--/", f"{NOWHERE}/\na"])
async def test_a_url_that_does_not_parse_is_our_error_and_is_not_requested(url, tmp_path):
    media, requests = mocked(*finished_job(url))

    with pytest.raises(MediaError) as failure:
        await media.image("fox", output_dir=tmp_path)

    assert failure.value.details["unsaved"] == [url]
    assert len(requests) == 2


@given(
    st.sampled_from(["data:", "data:,", "data:a/b;base64,"]), st.text(st.characters(exclude_categories=()))
)
def test_any_data_uri_gives_bytes_or_invalid_media(head, rest):
    try:
        data, _ = inline.decode_data_uri(head + rest)
    except MediaError as error:
        assert error.code == "invalid_media"
    else:
        assert len(data) <= 4 * len(rest)


async def test_a_download_past_the_cap_is_handed_back_as_truncated(tmp_path):
    media, _ = mocked(*finished_job(f"{NOWHERE}/fox"), FOX)

    with pytest.raises(MediaError, match="over the cap") as caught:
        await media.image("fox", output_dir=tmp_path, max_download_bytes=10)

    assert caught.value.details["replies"][-1].get("truncated") is True
