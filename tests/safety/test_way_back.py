"""Whatever ends a call after its start, the caller is left a way back to what was paid for."""

import asyncio
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from layer_kit import KEY, finished_job, job_style

from mediaconform.fake_server import ThreadedFakeServer
from mediaconform.reference import Engine, Host, MediaError, create_media, load_style
from mediaconform.reference.assets import ImageTool, Permits
from mediaconform.reference.run_files import Chat, media_tools, run_loop

STARTED, BUSY = {"body": {"id": "j1"}}, {"body": {"state": "busy"}}


@pytest.fixture
def fake():
    with ThreadedFakeServer() as server:
        server.load({"script": [STARTED, BUSY]})
        yield server


def engine(fake, **callbacks):
    return create_media(job_style(fake.origins["server"]), Host(env={"KEY": KEY}, **callbacks))


def raising(error):
    def callback(_):
        raise error

    return callback


@pytest.mark.parametrize("kind", [TimeoutError, ValueError])
@pytest.mark.parametrize("callback", ["on_progress", "on_event"])
async def test_what_a_callback_raises_reaches_the_caller_with_the_handle(fake, callback, kind):
    mine = kind("mine")
    with pytest.raises(kind) as caught:
        await engine(fake, **{callback: raising(mine)}).image("a fox")

    assert caught.value is mine
    assert Engine.way_back(mine)["handle"]["jobId"] == "j1"


async def test_a_model_is_told_of_the_job_when_a_callback_raises(fake):
    (tool,) = engine(fake, on_progress=raising(ValueError("mine"))).tools()

    answer = await tool.run({"prompt": "a fox"})

    assert answer["output"].startswith("mine\nThis call may have been paid for.")
    assert "j1" in answer["output"]


async def test_a_timeout_of_the_caller_leads_to_the_handle(fake):
    with pytest.raises(TimeoutError) as caught:
        async with asyncio.timeout(None) as timer:
            await engine(fake, on_progress=lambda _: timer.reschedule(0)).image("a fox")

    assert Engine.way_back(caught.value)["handle"]["jobId"] == "j1"


async def test_a_cancelled_task_leads_to_the_files_and_the_urls(fake, tmp_path):
    done = {"body": {"state": "ok", "url": ["{server}/a", "{server}/b"]}}
    fake.load({"script": [STARTED, done, {"bytes": {"png": [2, 2]}}, {"fault": "hang"}]})
    task = asyncio.create_task(engine(fake).image("a fox", output_dir=tmp_path))
    while len(fake.journal) < 4:
        await asyncio.sleep(0.01)

    with pytest.raises(TimeoutError) as caught:
        await asyncio.wait_for(task, 0.001)

    way_back = Engine.way_back(caught.value)
    assert [file["path"] for file in way_back["files"]] == [str(path) for path in tmp_path.iterdir()]
    assert way_back["unsaved"] == [f"{fake.origins['server']}/b"]


def test_nothing_leads_back_from_an_exception_that_cost_nothing():
    assert Engine.way_back(TimeoutError()) is None


def test_ctrl_c_shows_the_handle(fake):
    program = """
import json, signal, sys
from mediaconform.reference import Host, create_media
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
host = Host(env={"KEY": "not-a-real-key"}, on_event=lambda event: print(flush=True))
media = create_media(json.loads(sys.argv[1]), host)
try:
    media.generate_blocking("image", {"prompt": "a fox"})
except KeyboardInterrupt as interrupt:
    print(media.way_back(interrupt)["handle"]["jobId"])
    raise
"""
    command = [sys.executable, "-c", program, json.dumps(job_style(fake.origins["server"]))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        printed, traceback = process.communicate(timeout=120)

    assert printed == "j1\n"
    assert '"jobId": "j1"' in traceback


async def test_an_async_callback_is_refused_before_the_start(fake):
    async def on_event(_): ...

    with pytest.raises(MediaError, match="not awaited") as caught:
        await engine(fake, on_event=on_event).image("a fox")
    assert (caught.value.may_be_charged, len(fake.journal)) == (False, 0)

    with pytest.raises(MediaError, match="not awaited") as caught:
        await engine(fake, on_event=lambda event: on_event(event)).image("a fox")
    assert caught.value.handle["jobId"] == "j1"


async def test_a_cancelled_run_leads_to_the_files_of_its_earlier_steps(fake):
    call = {"id": "c1", "function": {"name": "generate_image", "arguments": '{"prompt": "a fox"}'}}
    job = [{"body": body} for body in finished_job("{server}/fox.png")]
    fake.load(
        {"script": [{"body": {"choices": [{"message": {"tool_calls": [call]}}]}}, *job, {"fault": "hang"}]}
    )
    run = asyncio.create_task(run_loop(Chat(fake.origins["server"], "m1"), "draw", media_tools(engine(fake))))
    async with asyncio.timeout(60):
        while len(fake.journal) < 4:
            await asyncio.sleep(0.01)
    run.cancel()

    with pytest.raises(asyncio.CancelledError) as caught:
        await run

    assert [file["url"] for file in Engine.way_back(caught.value)["files"]] == [
        f"{fake.origins['server']}/fox.png"
    ]


async def test_the_image_tool_tells_of_its_images_when_a_callback_raises(fake, tmp_path):
    def on_event(event):
        if event["name"].endswith(".saved"):
            raise ValueError("mine")

    fake.load({"script": [{"body": {"data": [{"b64_json": {"$base64": {"png": [2, 2]}}}]}}]})
    style = load_style("local") | {"baseUrl": fake.origins["server"]}
    tool = ImageTool(style, Host(env={}, on_event=on_event), permits=Permits.for_folder(tmp_path))

    with pytest.raises(ValueError, match="mine") as caught:
        await tool.run({"provider": "local", "prompt": "a fox", "output_dir": str(tmp_path)})

    assert [Path(image["path"]) for image in Engine.way_back(caught.value)["images"]] == list(
        tmp_path.iterdir()
    )
