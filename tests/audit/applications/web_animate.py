"""Server, a still and then its video, by Replicate's webhook. Bug: each delivery of the hook buys the video."""

import json
import threading
from collections import defaultdict

from shared_files import record, save
from shared_orders import Orders
from shared_queues import Replicate
from shared_web import hook_url, serve, spawn

orders, stills, videos = Orders(), Replicate(), Replicate("google/veo-3.1-fast")
heard = defaultdict(threading.Event)


def finish(name):
    orders.update(
        name, state="done", file=save(f"out/{name}.mp4", videos.collect(orders.rows[name]["video"]))
    )


def animate(name, link):
    save(f"out/{name}.png", stills.download(link))
    orders.update(name, animating=True)
    orders.update(name, video=record(videos.start("slow pan", image=link)))
    finish(name)


def work(name):
    with orders.failing(name):
        if orders.rows[name].get("video"):
            return finish(name)
        if orders.rows[name].get("animating"):
            raise RuntimeError("stopped while the video was being started")
        job = orders.start_once(name, lambda prompt: stills.start(prompt, hook_url(name)))
        if not heard[name].wait(30):
            orders.update(name, polling=True)
            animate(name, stills.wait(job))
    return None


def delivered(name, prediction):
    with orders.failing(name):
        animate(name, stills.read(prediction))


def on_hook(name, headers, body):
    if not stills.is_signed(headers, body):
        return 401
    prediction = json.loads(body)
    if prediction["status"] not in ("starting", "processing") and not orders.rows[name].get("polling"):
        heard[name].set()
        spawn(delivered, name, prediction)
    return 200


for unfinished in orders.unfinished():
    spawn(work, unfinished)
serve(orders, lambda name: spawn(work, name), on_hook)
