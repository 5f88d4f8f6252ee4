"""Command, a poster on Replicate. It records the prediction at once, and cancels it on Ctrl-C."""

import contextlib
import sys

import shared_http as http
from shared_files import record, save
from shared_jobs import JobError
from shared_queues import Replicate
from shared_wire import RequestError

replicate, job = Replicate(), None


def cancel():
    with contextlib.suppress(RequestError):
        http.call("POST", f"{replicate.base}/predictions/{job}/cancel", replicate.headers, timeout=10)


try:
    job = record(replicate.start("a travel poster of a fjord"))
    print(save("out/poster.png", replicate.collect(job, 600)))
except KeyboardInterrupt:
    if job:
        cancel()
    sys.exit(f"interrupted (prediction: {job})")
except (RequestError, JobError, OSError) as error:
    sys.exit(f"no poster: {error} (prediction: {job})")
