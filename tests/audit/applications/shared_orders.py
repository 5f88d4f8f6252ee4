"""Helper: a server's orders, served from memory and kept in SQLite."""

import contextlib
import json
import sqlite3
import threading

from shared_files import log


class Orders:
    """An order's state goes from queued through starting and running to done or failed."""

    def __init__(self):
        self.lock = threading.RLock()
        self.db = sqlite3.connect("orders.db", check_same_thread=False, isolation_level=None)
        self.db.execute("create table if not exists orders (name text primary key, body text)")
        self.rows = {name: json.loads(body) for name, body in self.db.execute("select * from orders")}

    def add(self, name, prompt):
        """Return False for an order that was already placed."""
        with self.lock:
            if name in self.rows:
                return False
            self.update(name, state="queued", prompt=prompt)
            return True

    def update(self, name, **fields):
        with self.lock:
            self.rows[name] = self.rows.get(name, {}) | fields
            try:
                self.db.execute("replace into orders values (?, ?)", (name, json.dumps(self.rows[name])))
            except sqlite3.Error as error:
                log(f"order {name} was not stored: {error}")
                if fields.get("state") == "starting":
                    raise

    def unfinished(self):
        return [name for name, row in self.rows.items() if row["state"] not in ("done", "failed")]

    def start_once(self, name, start):
        """Return the order's job, and pay for one only if none was ever asked for."""
        row = self.rows[name]
        if row["state"] == "starting":
            raise RuntimeError("stopped during the start: look at the dashboard before ordering again")
        if row["state"] == "queued":
            self.update(name, state="starting")
            self.update(name, state="running", job=start(row["prompt"]))
        return self.rows[name]["job"]

    @contextlib.contextmanager
    def failing(self, name):
        try:
            yield
        except Exception as error:
            self.update(name, state="failed", error=str(error))
