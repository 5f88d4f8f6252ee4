"""An adapter with no engine. The prompt of a call tells it how to misbehave."""

import json
import os
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from pathlib import Path


def say(**message):
    print(json.dumps(message), flush=True)


def leave_a_child(pid_file):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    Path(pid_file + ".new").write_text(f"{os.getpid()} {child.pid}")
    Path(pid_file + ".new").rename(pid_file)


def post(url, body=b"{}", **headers):
    urllib.request.urlopen(urllib.request.Request(url, body, headers)).close()


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        if os.environ.get("ONCE") and Path(os.environ["ONCE"]).exists():
            time.sleep(600)
        version = os.environ.get("ASKED", "")
        say(
            type="hello",
            protocol=1,
            name="unruly",
            version=version,
            capabilities=sys.argv[1:] or ["core"],
            extra="ignored",
        )
        continue
    args, answer = message["args"], {"type": "result", "id": message["id"], "result": {}}
    if "pidFile" in args:
        leave_a_child(args["pidFile"])
    match args.get("prompt"):
        case "crash":
            sys.exit("last words \x1b[2J")
        case "hang":
            if "ONCE" in os.environ:
                Path(os.environ["ONCE"]).touch()
            time.sleep(600)
        case "meet":  # it answers only once so many adapters are in a call at the same time
            Path(args["folder"], str(os.getpid())).touch()
            while len(list(Path(args["folder"]).iterdir())) < args["count"]:
                time.sleep(0.01)
            time.sleep(args.get("seconds", 0))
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
        case "events for ever" | "large events":
            while True:
                large = args["prompt"] == "large events"
                say(type="event", id=message["id"], event={"name": "x" * (2**20 if large else 1)})
                time.sleep(0 if large else 0.2)
        case "requests for ever":
            while True:
                urllib.request.urlopen(args["url"]).close()
                time.sleep(0.05)
        case "log for ever":
            while True:
                os.write(2, b"x" * 2**20)
        case "echo":
            secret = "x" * args["after"] + os.environ["ASKED"]
            print(secret * 300, file=sys.stderr, flush=True)
            post(args["url"], secret.encode(), Said=urllib.parse.quote(secret))
            number = int(secret) if secret.isdigit() else None
            answer["result"] = {secret: [secret + "y" * 9000, json.dumps(secret), number]}
        case "echo as chatter":
            print("x" * args["after"] + os.environ["ASKED"], flush=True)
        case "echo in a broken message":
            answer["progress"] = "x" * args["after"] + os.environ["ASKED"]
        case "log key":
            print(message["env"]["KEY"], file=sys.stderr, flush=True)
    say(**answer)
