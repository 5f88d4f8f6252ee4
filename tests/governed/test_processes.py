"""Real processes on one store: killed, racing, short of disk, and fed the largest video."""

import os
import random
import shutil
import sys
import time
from collections import Counter

import pytest
from governed_kit import CALLER, CHAT, DRAW, files_in, governor_on, release, report_of, start_host

from mediaconform.fake_server import ThreadedFakeServer, content
from mediaconform.reference.governed import Store

MIB = 2**20
KILLS = int(os.environ.get("MEDIACONFORM_KILLS", "8"))
PICTURE = {"pad": {"png": [2, 2]}, "toLength": MIB}
PICTURE_REPLY = {"headers": {"Content-Type": "image/png"}, "bytes": PICTURE}


@pytest.fixture
def fake():
    with ThreadedFakeServer() as fake:
        yield fake


def run_host(folder, fake, reply, **options):
    fake.load({"script": [reply]})
    release(host := start_host(folder, fake.origins["server"], **options))
    return report_of(host)


def seconds_for_a_call(folder, fake):
    fake.load({"script": [PICTURE_REPLY]})
    with start_host(folder, fake.origins["server"]) as host:
        started = time.monotonic()
        release(host)
        host.stdout.readline()
        return time.monotonic() - started


async def test_no_kill_pays_twice_or_leaves_half_a_file(tmp_path, fake, record_property):
    """Where a kill lands depends on the machine, but every place has to be safe."""
    span = min(seconds_for_a_call(tmp_path / name, fake) for name in "ab")
    moments, endings = random.Random(2030), Counter()
    for number in range(KILLS):
        folder = tmp_path / str(number)
        with (
            ThreadedFakeServer() as provider
        ):  # its own, so that a late request counts against the right kill
            provider.load({"script": [PICTURE_REPLY]})
            with start_host(folder, provider.origins["server"]) as host:
                release(host)
                time.sleep(moments.uniform(0, span))
                host.kill()

            with Store(folder) as store:
                kept = store.artifacts(CHAT)
                assert files_in(folder) == [store.path_of(artifact) for artifact in kept]
                sent_before = len(provider.journal)
                governor = governor_on(store, provider.origins["server"])
                outcome = await governor.dispatch(CALLER, DRAW)
                assert await governor.dispatch(CALLER, DRAW) == outcome
                stored = [store.read(artifact) for artifact in store.artifacts(CHAT)]

            assert len(provider.journal) <= 1
            assert (outcome["status"], stored) in [("succeeded", [content.whole(PICTURE)]), ("uncertain", [])]
            assert len(files_in(folder)) == len(stored)
        endings["replayed" if kept else outcome["status"], "sent" if sent_before else "unsent"] += 1
        shutil.rmtree(folder)
    record_property("endings", dict(endings))


def test_processes_given_one_invocation_send_one_request(tmp_path, fake):
    fake.load({"script": [PICTURE_REPLY | {"stallMs": 100}]})
    hosts = [start_host(tmp_path / "new", fake.origins["server"]) for _ in range(3)]

    for host in hosts:
        release(host)
    first, *others = [report_of(host)["outcome"] for host in hosts]

    assert first["status"] == "succeeded"
    assert others == [first, first]
    assert len(fake.journal) == len(files_in(tmp_path)) == 1


def test_a_waiting_process_finds_the_call_uncertain_when_its_sender_dies(tmp_path, fake):
    fake.load({"script": [PICTURE_REPLY | {"fault": "hang", "afterBytes": MIB // 2}]})
    sender, waiter = (start_host(tmp_path, fake.origins["server"]) for _ in range(2))

    with sender:
        release(sender)
        while not fake.journal and sender.poll() is None:
            time.sleep(0.005)
        release(waiter)
        time.sleep(0.1)
        waited = waiter.poll() is None
        sender.kill()

    assert report_of(waiter)["outcome"]["status"] == "uncertain"
    assert waited
    assert (len(fake.journal), files_in(tmp_path)) == (1, [])


def video_reply(size):
    video = {"pad": [{"hex": "00000018"}, "ftypisom"], "toLength": size}
    return {"headers": {"Content-Type": "video/mp4"}, "bytes": video, "framing": "chunked"}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_video_of_256_mib_takes_under_100_mib_of_memory(tmp_path, fake, record_property):
    reply = video_reply(256 * MIB)

    report = run_host(tmp_path, fake, reply, tool="video.generate")
    sizes = [file.stat().st_size for file in files_in(tmp_path)]
    shutil.rmtree(tmp_path)  # pytest keeps its last few folders

    record_property("peak_mib", report["peakMib"])
    assert sizes == [256 * MIB]
    assert report["outcome"]["result"]["sha256"] == content.sha256(reply["bytes"])
    assert 0 < report["peakMib"] < 100


def test_one_byte_more_is_refused_and_leaves_nothing(tmp_path, fake):
    report = run_host(tmp_path, fake, video_reply(256 * MIB + 1), tool="video.generate")

    assert report["outcome"]["reason_code"] == "tool.media.too_large"
    assert files_in(tmp_path) == []
    with Store(tmp_path) as store:
        assert store.artifacts(CHAT) == []


def test_a_full_disk_is_found_before_the_request(tmp_path, fake):
    report = run_host(tmp_path, fake, PICTURE_REPLY, disk_bytes=0)

    assert (report["outcome"]["code"], fake.journal) == ("save_failed", [])


def test_a_disk_that_fills_up_in_the_body_warns_of_the_charge(tmp_path, fake):
    outcome = run_host(tmp_path, fake, PICTURE_REPLY, disk_bytes=MIB // 2)["outcome"]

    assert outcome["reason_code"] == "tool.media.not_stored"
    assert "may have been charged" in outcome["message"]
    assert run_host(tmp_path, fake, PICTURE_REPLY)["outcome"] == outcome
    assert (fake.journal, files_in(tmp_path)) == ([], [])
