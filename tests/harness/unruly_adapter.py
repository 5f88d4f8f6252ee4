"""An adapter with no engine. The prompt of a call tells it how to misbehave."""

import json
import os
import subprocess
import sys
import time
import urllib.request
from pathlib import Path


def say(**message):
    print(json.dumps(message), flush=True)


def leave_a_child(pid_file):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    Path(pid_file + ".new").write_text(f"{os.getpid()} {child.pid}")
    Path(pid_file + ".new").rename(pid_file)


def post(url, **headers):
    urllib.request.urlopen(urllib.request.Request(url, b"{}", headers)).close()


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        say(type="hello", protocol=1, name="unruly", capabilities=sys.argv[1:] or ["core"], extra="ignored")
        continue
    args, answer = message["args"], {"type": "result", "id": message["id"], "result": {}}
    if "pidFile" in args:
        leave_a_child(args["pidFile"])
    match args.get("prompt"):
        case "crash":
            sys.exit("last words \x1b[2J")
        case "hang":
            time.sleep(600)
        case "chatter":
            print("debug: hello", flush=True)
        case "bad bytes":
            os.write(1, b'{"type":"\xff"}\n')
        case "wrong id":
            answer["id"] = "nope"
        case "no outcome":
            del answer["result"]
        case "sleep":
            say(type="sleep", id=message["id"], ms=1)
        case "chatter after":
            os.write(1, json.dumps(answer).encode() + b"\ndone\n")
            continue
        case "not written yet":
            answer |= {"result": None, "error": {"message": "write generate()"}}
        case "null error":
            answer["error"] = None
        case "tell environment":
            answer["result"] = dict(os.environ)
        case "start twice":
            post(args["url"])
            post(args["url"])
        case "leak":
            post(args["url"], Key=message["env"]["KEY"])
        case "log key":
            print(message["env"]["KEY"], file=sys.stderr, flush=True)
    say(**answer)
