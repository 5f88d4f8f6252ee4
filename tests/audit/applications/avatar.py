"""Command, an avatar on fal. Bug: it ignores has_nsfw_concepts, and delivers the blanked image as the avatar."""

import sys

from shared_files import record, save
from shared_jobs import JobError, first_link
from shared_queues import Fal
from shared_wire import RequestError


class Avatars(Fal):
    def check(self, job):
        result = self.result(job)
        if result is None:
            return None
        return first_link([image.get("url") for image in result.get("images") or [] if image])


def main(user="robin"):
    avatars = Avatars()
    try:
        job = record(avatars.start(f"a friendly portrait of {user}, flat colours"))
        path = save(f"out/{user}.png", avatars.collect(job, 300))
    except (RequestError, JobError, OSError) as error:
        sys.exit(f"no avatar: {error}")
    print(f"Your avatar is ready: {path}")


main(*sys.argv[1:2])
