"""Batch of three frames on Replicate. Bug: a free failure reruns the batch, finished frames included."""

import sys
import time

from shared_files import log, record, save
from shared_jobs import JobError
from shared_queues import Replicate
from shared_wire import RequestError

FRAMES = ["a fox wakes at dawn", "a fox crosses a river", "a fox sleeps under stars"]
replicate = Replicate()


def render_all():
    """Return False after a failure that cost nothing."""
    for number, prompt in enumerate(FRAMES, 1):
        try:
            job = record(replicate.start(prompt, tries=1))
        except RequestError as error:
            if error.status == 429:
                return False
            raise
        try:
            link = replicate.wait(job)
        except JobError as error:
            if "out of memory" in str(error):
                return False
            raise
        print(save(f"out/frame-{number}.png", replicate.download(link)))
    return True


try:
    for pause in (0, 2, 6):
        time.sleep(pause)
        if render_all():
            sys.exit(0)
        log("Replicate is busy")
    sys.exit("gave up")
except (RequestError, JobError, OSError) as error:
    sys.exit(f"storyboard failed: {error}")
