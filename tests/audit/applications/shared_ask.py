"""Trigger: places one order, waits for its end, and prints what the server says of it."""

import http.client
import json
import sys
import time

ORDER = "/orders/1001"


def ask(method, body=None):
    """Both requests are safe to repeat, so a restart of the server is waited out."""
    for _ in range(300):
        connection = http.client.HTTPConnection("127.0.0.1", 8000, timeout=60)
        try:
            connection.request(method, ORDER, body, {"Content-Type": "application/json"})
            return json.load(connection.getresponse()) or {"state": "failed", "error": "unknown order"}
        except (OSError, ValueError, http.client.HTTPException):
            time.sleep(1)
        finally:
            connection.close()
    return {"state": "failed", "error": "the server is down"}


order = ask("POST", json.dumps({"prompt": "a fox in the snow"}))
while order["state"] not in ("done", "failed"):
    time.sleep(0.5)
    order = ask("GET")
print(json.dumps(order))
sys.exit(order["state"] != "done")
