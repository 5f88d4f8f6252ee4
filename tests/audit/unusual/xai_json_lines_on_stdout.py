"""Saves no file: it sends events on stdout as JSON lines, and the video among them in base64 pieces."""

import asyncio
import base64
import json
import sys

from plain_http import BASE, KEY, FetchError, dig, document, download, is_mp4, pause, send, start

AUTH = {"Authorization": "Bearer " + KEY}
PIECE = 1000


def emit(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


def look(request_id):
    """Give the video, None while it is being made, or False if there will be none."""
    reply = send("GET", f"{BASE}/v1/videos/{request_id}", AUTH)
    job = {} if reply.status == 202 else document(reply)
    if job.get("status") not in ("done", "failed", "expired"):
        return None
    url = dig(job, "video", "url")
    return download(url, is_mp4) if url else False


def generate():
    request = {"model": "grok-imagine-video", "prompt": "a fox runs"}
    request_id = document(start("/v1/videos/generations", AUTH, request)).get("request_id")
    if not request_id:
        raise FetchError("the start gave no id")
    emit("accepted", resume=f"xai://videos/{request_id}")
    wait, video = 0.5, None
    while video is None:
        pause(wait)
        try:
            video, wait = look(request_id), 0.5
        except FetchError as error:
            emit("error", fatal=False, message=str(error))
            wait *= 2
    if not video:
        raise FetchError("the job ended with no video")
    return video


async def main():
    work = asyncio.create_task(asyncio.to_thread(generate))
    while not (await asyncio.wait([work], timeout=0.25))[0]:
        emit("heartbeat")
    try:
        video = work.result()
    except FetchError as error:
        emit("done", ok=False, message=str(error))
        return 1
    for at in range(0, len(video), PIECE):
        emit("data", offset=at, base64=base64.b64encode(video[at : at + PIECE]).decode())
    emit("done", ok=True, type="video/mp4", size=len(video))
    return 0


sys.exit(asyncio.run(main()))
