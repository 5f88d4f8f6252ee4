"""Command, a looping video on Luma. Bug: Ctrl-C says "cancelled", but the job runs on and its id is gone."""

import sys

from shared_files import log, save
from shared_jobs import JobError
from shared_video import Luma
from shared_wire import RequestError


def main():
    luma, job = Luma(), None
    try:
        job = luma.start("waves on a beach, a seamless loop")
        log("Rendering. This can take a few minutes.")
        print(save("out/loop.mp4", luma.collect(job)))
    except KeyboardInterrupt:
        log("Cancelled.")
        return 130
    except (RequestError, JobError, OSError) as error:
        log(f"generation {job} failed: {error}" if job else f"could not start: {error}")
        return 1
    return 0


sys.exit(main())
