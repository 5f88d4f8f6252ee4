"""MCP server, b-roll on Runway. Bug: a failed poll skips the pause, so an outage is polled flat out."""

import time

from shared_files import record, save
from shared_http import is_transient
from shared_mcp import serve
from shared_video import Runway
from shared_wire import RequestError

runway = Runway()


def wait(task):
    deadline = time.monotonic() + 600
    while time.monotonic() < deadline:
        try:
            if link := runway.check(task, tries=1):
                return link
        except RequestError as error:
            if is_transient(error):
                continue
            raise
        time.sleep(1)
    raise TimeoutError("not finished after ten minutes")


def b_roll(prompt):
    """Make a b-roll shot, and give its path."""
    task = record(runway.start(prompt))
    try:
        return "Saved " + save("out/b-roll.mp4", runway.download(wait(task)))
    except Exception as error:
        raise RuntimeError(f"task {task}: {error}") from None


serve(b_roll)
