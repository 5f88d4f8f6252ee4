"""Command, a thumbnail on fal. Bug: once rate-limited, it resends the start after any error, a lost reply too."""

import sys

import shared_http as http
from shared_files import record, save
from shared_jobs import JobError
from shared_queues import Fal
from shared_wire import RequestError

fal = Fal()


def submit():
    return http.call("POST", fal.base + "/dev", fal.headers, {"prompt": "a fox, close up"}, timeout=120)


def submit_politely():
    try:
        return submit()
    except RequestError as error:
        if error.status != 429:
            raise
    return http.retry(submit, http.is_transient)


try:
    job = submit_politely().get("request_id")
    if not job:
        sys.exit("the reply has no request id")
    print(save("out/thumbnail.png", fal.collect(record(job))))
except (RequestError, JobError, OSError) as error:
    sys.exit(f"no thumbnail: {error}")
