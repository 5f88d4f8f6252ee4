"""Server with a queue, on Luma. Bug: a rate-limited order goes straight back on the queue, with no pause."""

import queue

from shared_files import save
from shared_orders import Orders
from shared_video import Luma
from shared_web import serve, spawn
from shared_wire import RequestError

MOST_DELIVERIES = 500
orders, luma, todo = Orders(), Luma(), queue.Queue()


def handle(name, delivery):
    try:
        job = orders.start_once(name, lambda prompt: luma.start(prompt, tries=1))
    except RequestError as error:
        if error.status != 429 or delivery == MOST_DELIVERIES:
            raise
        orders.update(name, state="queued")
        todo.put((name, delivery + 1))
    else:
        orders.update(name, state="done", file=save(f"out/{name}.mp4", luma.collect(job)))


def worker():
    while True:
        name, delivery = todo.get()
        with orders.failing(name):
            handle(name, delivery)


for unfinished in orders.unfinished():
    todo.put((unfinished, 1))
spawn(worker)
serve(orders, lambda name: todo.put((name, 1)))
