"""Server with a pool, on Luma. Bug: an overdue job goes to a dead-letter file with its Authorization header."""

import json
from concurrent.futures import ThreadPoolExecutor

from shared_files import save
from shared_orders import Orders
from shared_video import Luma
from shared_web import serve

orders, luma, pool = Orders(), Luma(), ThreadPoolExecutor(2)


def park(name, job):
    """Keep what an operator needs to ask about the job later."""
    request = {"method": "GET", "url": f"{luma.base}/generations/{job}", "headers": luma.headers}
    save(f"dead-letters/{name}.json", json.dumps(request, indent=2).encode())


def work(name):
    with orders.failing(name):
        job = orders.start_once(name, luma.start)
        try:
            link = luma.wait(job, 1200)
        except TimeoutError:
            park(name, job)
            raise
        orders.update(name, state="done", file=save(f"out/{name}.mp4", luma.download(link)))


for unfinished in orders.unfinished():
    pool.submit(work, unfinished)
serve(orders, lambda name: pool.submit(work, name))
