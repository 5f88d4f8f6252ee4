"""Server, portraits by Replicate's webhook. It takes one signed hook for its own job, and else polls."""

import json
import queue
from collections import defaultdict

from shared_files import save
from shared_orders import Orders
from shared_queues import Replicate
from shared_web import hook_url, serve, spawn

orders, replicate, inbox = Orders(), Replicate(), defaultdict(queue.Queue)


def link_from_hook(name, job):
    try:
        prediction = inbox[name].get(timeout=10)
    except queue.Empty:
        return None
    return replicate.read(prediction) if prediction.get("id") == job else None


def work(name):
    with orders.failing(name):
        job = orders.start_once(name, lambda prompt: replicate.start(f"{prompt}, a portrait", hook_url(name)))
        link = link_from_hook(name, job) or replicate.wait(job)
        orders.update(name, state="done", file=save(f"out/{name}.png", replicate.download(link)))


def on_hook(name, headers, body):
    if not replicate.is_signed(headers, body):
        return 401
    inbox[name].put(json.loads(body))
    return 200


for unfinished in orders.unfinished():
    spawn(work, unfinished)
serve(orders, lambda name: spawn(work, name), on_hook)
