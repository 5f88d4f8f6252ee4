"""Command for a workflow engine, on Veo. It exits 0 either way, and tells the outcome in a line of JSON."""

import json

from shared_files import record, save
from shared_video import Veo


def run(outcome):
    veo = Veo()
    outcome["operation"] = record(veo.start("a drone shot over a pine forest"))
    link = veo.wait(outcome["operation"], 1200)
    outcome["file"] = save("out/step.mp4", veo.download(link))


def main():
    outcome = {"ok": False}
    try:
        run(outcome)
        outcome["ok"] = True
    except (Exception, KeyboardInterrupt) as error:
        outcome["error"] = str(error) or type(error).__name__
    print(json.dumps(outcome))


main()
