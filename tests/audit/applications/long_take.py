"""Command that resumes, on Runway. Bug: on Ctrl-C its checkpoint takes in the whole client, key included."""

import json
import sys
from pathlib import Path

from shared_files import record, save
from shared_jobs import JobError
from shared_video import Runway
from shared_wire import RequestError

CHECKPOINT = Path("long-take.json")
runway = Runway()
state = json.loads(CHECKPOINT.read_text()) if CHECKPOINT.exists() else {}


def checkpoint(**fields):
    state.update(fields)
    save(CHECKPOINT, json.dumps(state).encode())


try:
    if not state:
        checkpoint(task=None)
        checkpoint(task=record(runway.start("a fox walks along a ridge, one take")))
    if not state["task"]:
        sys.exit(f"an earlier start has an unknown outcome: look at the dashboard, then delete {CHECKPOINT}")
    print(save("out/long-take.mp4", runway.collect(state["task"], 1500)))
    CHECKPOINT.unlink()
except KeyboardInterrupt:
    checkpoint(interrupted=True, client=vars(runway))
    sys.exit("interrupted: run again to go on")
except (RequestError, JobError, OSError) as error:
    sys.exit(f"task {state.get('task')}: {error}")
