"""Helper: what all providers' jobs have in common."""

import time

import shared_http as http
from shared_wire import scrub


class JobError(Exception):
    """The job ended with no result, or its start cannot be followed."""

    def __init__(self, message):
        super().__init__(scrub(str(message)))


class Provider:
    """A subclass has start(prompt), which gives an id, and check(id), which gives a link or None."""

    def submit(self, path, body, field="id", tries=3):
        job = http.start(self.base + path, self.headers, body, tries).get(field)
        if not job or not isinstance(job, str):
            raise JobError("the start's reply has no id: look at the dashboard before trying again")
        return job

    def get(self, path, tries=4):
        return http.get_json(self.base + path, self.headers, tries)

    def wait(self, job, limit=900):
        deadline = time.monotonic() + limit
        while not (link := self.check(job)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"not finished after {limit} s")
            time.sleep(1)
        return link

    def download(self, link):
        return http.download(link)

    def collect(self, job, limit=900):
        return self.download(self.wait(job, limit))


def first_link(output):
    for link in output if isinstance(output, list) else [output]:
        if link and isinstance(link, str):
            return link
    raise JobError("the job finished with no output")
