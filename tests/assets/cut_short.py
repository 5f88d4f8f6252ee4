"""Runs the mock again and again, each time in a process that is stopped at another point."""

import asyncio
import itertools
import os
import resource
import signal
import sys

from mediaconform.reference import MediaError
from mediaconform.reference.assets import ImageTool, Permits

how, root = sys.argv[1:]
tool = ImageTool([], permits=Permits.for_folder(root))


def kill_at_line(count):
    lines = itertools.count()

    def trace(frame, event, _):
        if event == "line" and next(lines) == count:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace if frame.f_code.co_filename.endswith("writer.py") else None

    sys.settrace(trace)


def ends_well(step):
    if os.fork():
        status = os.waitstatus_to_exitcode(os.wait()[1])
        assert status in (0, 3, -signal.SIGKILL, -signal.SIGXFSZ), status
        return status == 0
    if how == "kill":
        kill_at_line(step)
    else:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN if how == "full disk" else signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (step * 200, step * 200))
    try:
        asyncio.run(
            tool.run({"model": "mock", "prompt": "a", "size": "16x16", "output_dir": f"{root}/{step}"})
        )
    except MediaError as error:
        os._exit(3 if error.code == "save_failed" else 1)
    os._exit(0)


print(next(filter(ends_well, itertools.count())))
