"""Command that resumes, on Runway. It notes its intent before it pays, and the task's id straight after."""

import sys
from pathlib import Path

from shared_files import record, save
from shared_jobs import JobError
from shared_video import Runway
from shared_wire import RequestError

TICKET, VIDEO = Path("trailer.task"), Path("out/trailer.mp4")


def task_of(runway):
    if not TICKET.exists():
        save(TICKET, b"")
        save(TICKET, record(runway.start("a trailer for a film about foxes")).encode())
    if not (task := TICKET.read_text()):
        sys.exit(f"an earlier start has an unknown outcome: look at the dashboard, then delete {TICKET}")
    print(f"waiting for task {task}", flush=True)
    return task


try:
    if not VIDEO.exists():
        runway = Runway()
        save(VIDEO, runway.collect(task_of(runway), 1800))
    print(VIDEO)
except KeyboardInterrupt:
    sys.exit("interrupted: run again to go on")
except (RequestError, JobError, OSError) as error:
    sys.exit(f"no trailer yet: {error}")
