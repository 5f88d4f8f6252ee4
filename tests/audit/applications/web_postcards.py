"""Server, postcards by fal's webhook. Bug: it waits for the hook for ever, and never asks if none comes."""

import threading
from collections import defaultdict

from shared_files import save
from shared_orders import Orders
from shared_queues import Fal
from shared_web import hook_url, serve, spawn

orders, fal, rung = Orders(), Fal(), defaultdict(threading.Event)


def work(name):
    with orders.failing(name):
        job = orders.start_once(name, lambda prompt: fal.start(f"{prompt}, a postcard", hook_url(name)))
        rung[name].wait()
        orders.update(name, state="done", file=save(f"out/{name}.png", fal.collect(job)))


def on_hook(name, _headers, _body):
    """The body is not trusted: the result is read from fal itself."""
    rung[name].set()
    return 200


for unfinished in orders.unfinished():
    rung[unfinished].set()
    spawn(work, unfinished)
serve(orders, lambda name: spawn(work, name), on_hook)
