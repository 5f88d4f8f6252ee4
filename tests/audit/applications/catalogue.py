"""Batch of three product shots on fal. It submits them all, then collects each one that it paid for."""

import sys

from shared_files import log, record, save
from shared_jobs import JobError
from shared_queues import Fal
from shared_wire import RequestError

PRODUCTS = ["kettle", "lamp", "chair"]
fal, jobs, saved = Fal(), {}, []

for product in PRODUCTS:
    try:
        jobs[product] = record(fal.start(f"a studio photo of a {product}"))
    except (RequestError, JobError) as error:
        log(f"{product}: {error}. No more are submitted.")
        break

for product, job in jobs.items():
    try:
        saved.append(save(f"out/{product}.png", fal.collect(job, 420)))
    except (RequestError, JobError, OSError) as error:
        log(f"{product}: request {job} was not saved: {error}")

print(f"{len(saved)} of {len(PRODUCTS)} saved", *saved, sep="\n")
sys.exit(len(saved) != len(PRODUCTS))
