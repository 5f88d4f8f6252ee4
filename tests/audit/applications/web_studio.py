"""Server with a queue and a worker, on Luma. After a restart it goes on with the job that it stored."""

import queue

from shared_files import save
from shared_orders import Orders
from shared_video import Luma
from shared_web import serve, spawn

orders, luma, todo = Orders(), Luma(), queue.Queue()


def fulfil(name):
    job = orders.start_once(name, luma.start)
    video = luma.collect(job, 1500)
    orders.update(name, state="done", file=save(f"out/{name}.mp4", video))


def worker():
    while True:
        name = todo.get()
        with orders.failing(name):
            fulfil(name)


for unfinished in orders.unfinished():
    todo.put(unfinished)
spawn(worker)
serve(orders, todo.put)
