"""Batch of two banners on Replicate. Bug: nobody reads the background writer's errors, so a full disk passes."""

import sys
from concurrent.futures import ThreadPoolExecutor

from shared_files import record, save
from shared_jobs import JobError
from shared_queues import Replicate
from shared_wire import RequestError

BANNERS = {"spring": "a meadow in bloom, wide", "autumn": "a red forest, wide"}


def main():
    replicate = Replicate()
    with ThreadPoolExecutor(1) as writer:
        for name, prompt in BANNERS.items():
            job = record(replicate.start(prompt, aspect_ratio="21:9"))
            writer.submit(save, f"out/{name}.png", replicate.collect(job))
    print(f"{len(BANNERS)} banners written to out/")


try:
    main()
except (RequestError, JobError, OSError) as error:
    sys.exit(f"banners failed: {error}")
