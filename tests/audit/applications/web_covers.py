"""Server, covers on fal. It polls, and a webhook only brings the next poll forward."""

import threading
import time
from collections import defaultdict

from shared_files import save
from shared_orders import Orders
from shared_queues import Fal
from shared_web import hook_url, serve, spawn

orders, fal, rung = Orders(), Fal(), defaultdict(threading.Event)


def work(name):
    with orders.failing(name):
        job = orders.start_once(name, lambda prompt: fal.start(f"{prompt}, a book cover", hook_url(name)))
        deadline = time.monotonic() + 1200
        while not (link := fal.check(job)):
            if time.monotonic() > deadline:
                raise TimeoutError("not finished after 20 minutes")
            time.sleep(0.5)
            rung[name].wait(1.5)
            rung[name].clear()
        orders.update(name, state="done", file=save(f"out/{name}.png", fal.download(link)))


def on_hook(name, _headers, _body):
    rung[name].set()
    return 200


for unfinished in orders.unfinished():
    spawn(work, unfinished)
serve(orders, lambda name: spawn(work, name), on_hook)
