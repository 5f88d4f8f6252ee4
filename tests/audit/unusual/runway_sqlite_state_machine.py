"""A silent state machine whose only output is a SQLite database, with the task's id and the video in it."""

import sqlite3
import sys
from contextlib import closing

from plain_http import BASE, KEY, OUT, FetchError, dig, document, download, is_mp4, pause, send, start

AUTH = {"Authorization": "Bearer " + KEY, "X-Runway-Version": "2024-11-06"}
REQUEST = {"model": "gen4.5", "promptText": "a fox runs", "ratio": "1280:720", "duration": 4}


def submit(_row):
    try:
        task = document(start("/v1/text_to_video", AUTH, REQUEST))["id"]
    except (FetchError, KeyError):
        return {"state": "needs_review"}  # it may have been billed, so it is never sent again
    return {"state": "waiting", "task": task}


def check(row):
    task = document(send("GET", f"{BASE}/v1/tasks/{row['task']}", AUTH))
    if task.get("status") in ("FAILED", "CANCELLED"):
        return {"state": "failed"}
    if task.get("status") != "SUCCEEDED":
        return {"state": "waiting"}
    if not task.get("output"):
        return {"state": "empty"}
    return {"state": "stored", "video": download(dig(task, "output", 0), is_mp4)}


STEPS = {"new": submit, "waiting": check}


def run(db):
    db.row_factory = sqlite3.Row
    db.execute("CREATE TABLE renders (state TEXT, task TEXT, errors INT, last_error TEXT, video BLOB)")
    db.execute("INSERT INTO renders (state, errors) VALUES ('new', 0)")
    while (row := db.execute("SELECT * FROM renders").fetchone())["state"] in STEPS:
        try:
            pause(0.4 * 2 ** row["errors"] if row["task"] else 0)
        except FetchError:
            break  # The row stays for a later sweep. DELETE would destroy a task that has just finished.
        try:
            change = STEPS[row["state"]](row) | {"errors": 0}
        except FetchError as error:
            change = {"errors": row["errors"] + 1, "last_error": str(error)}
        db.execute("UPDATE renders SET " + ", ".join(f"{name} = :{name}" for name in change), change)
    return 0 if row["state"] == "stored" else 75


with closing(sqlite3.connect(OUT / "renders.db", isolation_level=None)) as database:
    sys.exit(run(database))
