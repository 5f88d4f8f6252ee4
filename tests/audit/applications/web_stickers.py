"""Server, stickers by Replicate's webhook. Bug: it checks no signature, so a forged result is delivered."""

import json
import queue
from collections import defaultdict

from shared_files import save
from shared_orders import Orders
from shared_queues import Replicate
from shared_web import hook_url, serve, spawn

orders, replicate, inbox = Orders(), Replicate(), defaultdict(queue.Queue)


def work(name):
    with orders.failing(name):
        job = orders.start_once(name, lambda prompt: replicate.start(f"{prompt}, a sticker", hook_url(name)))
        try:
            link = replicate.read(inbox[name].get(timeout=30))
        except queue.Empty:
            link = None
        image = replicate.download(link or replicate.wait(job))
        orders.update(name, state="done", file=save(f"out/{name}.png", image))


def on_hook(name, _headers, body):
    inbox[name].put(json.loads(body))
    return 200


for unfinished in orders.unfinished():
    spawn(work, unfinished)
serve(orders, lambda name: spawn(work, name), on_hook)
