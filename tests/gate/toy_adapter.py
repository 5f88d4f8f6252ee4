"""A port that does what port.json, in the current folder, tells it to. A call's prompt is its case's name."""

import json
import sys
import time
from pathlib import Path

habits = json.loads(Path(sys.argv[1] if sys.argv[1:] else "port.json").read_text())
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        answer = {"type": "hello", "protocol": 1, "name": habits.get("name", "toy"), "version": "1"}
        answer["capabilities"] = habits.get("capabilities", ["core"])
    else:
        name = message.get("args", {}).get("prompt")
        if name in habits.get("crashes", []):
            sys.exit(3)
        if name in habits.get("hangs", []):
            Path("hanging").touch()
            time.sleep(600)
        said = habits.get("says", "wrong")
        if name in habits.get("fails", []):
            print(ascii(said) if "\ud800" in said else said, file=sys.stderr, flush=True)
        result = {"status": said, said: 1} if name in habits.get("fails", []) else {"status": "ok"}
        if name in habits.get("leaks", []):
            print(*message["env"].values(), file=sys.stderr, flush=True)
        answer = {"type": "result", "id": message["id"], "result": result}
    print(json.dumps(answer).replace('"INFINITE"}', "1e999}").replace('"INFINITE",', "1e999,"), flush=True)
