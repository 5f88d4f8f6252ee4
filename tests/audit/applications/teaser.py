"""Command, a teaser on Veo. Bug: its help for a 401 prints the headers that it sent, with the key."""

import sys

from shared_files import log, record, save
from shared_jobs import JobError
from shared_video import Veo
from shared_wire import RequestError

veo = Veo()


def explain(error):
    log(f"teaser failed: {error}")
    if error.status == 401:
        log("Gemini did not accept the credentials. Check these settings:")
        log(f"  endpoint: {veo.base}")
        log(f"  headers:  {veo.headers}")
    elif error.status == 429:
        log("The quota is spent. Try again later.")


try:
    operation = record(veo.start("a fox leaps into fresh snow"))
    print(save("out/teaser.mp4", veo.collect(operation)))
except RequestError as error:
    explain(error)
    sys.exit(1)
except (JobError, OSError) as error:
    sys.exit(f"teaser failed: {error}")
