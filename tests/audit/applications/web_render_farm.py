"""Server with a worker, on Runway. Bug: at boot it queues running orders afresh, and so pays for them again."""

import queue

from shared_files import record, save
from shared_orders import Orders
from shared_video import Runway
from shared_web import serve, spawn

orders, runway, todo = Orders(), Runway(), queue.Queue()


def worker():
    while True:
        name = todo.get()
        with orders.failing(name):
            job = record(orders.start_once(name, runway.start))
            orders.update(name, state="done", file=save(f"out/{name}.mp4", runway.collect(job)))


def recover():
    for name in orders.unfinished():
        orders.update(name, state="queued")
        todo.put(name)


recover()
spawn(worker)
serve(orders, todo.put)
