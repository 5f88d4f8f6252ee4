"""What each invocation has come to. Its state only moves forward: waiting, approved, sent, finished."""

import json
import uuid

from ..core.errors import MediaError
from ..core.values import JsonObject
from .database import Database
from .records import Conversation, Invocation, State

_COLUMNS = "id, tool, arguments, state, outcome"


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pinned_version(self, conversation: Conversation, if_new: str) -> str:
        self._database.query("INSERT OR IGNORE INTO rosters VALUES (?, ?)", conversation.key, if_new)
        [(version,)] = self._database.query(
            "SELECT version FROM rosters WHERE conversation = ?", conversation.key
        )
        return str(version)

    def enter(
        self, identity: str, conversation: Conversation, tool: str, arguments: JsonObject
    ) -> Invocation:
        """The invocation with this identity, which is recorded if it is new."""
        row = str(uuid.uuid4()), identity, conversation.key, tool, json.dumps(arguments)
        self._database.query(
            "INSERT OR IGNORE INTO invocations VALUES (?, ?, ?, ?, ?, 'waiting', NULL)", *row
        )
        return self._where("identity = ?", identity)[0]

    def find(self, id: str) -> Invocation | None:
        return next(iter(self._where("id = ?", id)), None)

    def in_state(self, conversation_key: str, state: State) -> list[Invocation]:
        return self._where("conversation = ? AND state = ? ORDER BY rowid", conversation_key, state)

    def move(self, id: str, source: State, target: State, outcome: JsonObject | None = None) -> bool:
        """False if the invocation was no longer in `source`."""
        statement = "UPDATE invocations SET state = ?, outcome = ? WHERE id = ? AND state = ?"
        self._database.query(statement, target, outcome and json.dumps(outcome), id, source)
        return self._database.query("SELECT changes()") == [(1,)]

    def mark_sent(self, id: str) -> None:
        with self._database.durably():
            # The turn rules this out, unless the file system does not keep locks.
            if not self.move(id, "approved", "sent"):
                raise MediaError(
                    "save_failed", "another process sent this call. Keep the store on a local disk"
                )

    def _where(self, condition: str, *values: object) -> list[Invocation]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM invocations WHERE {condition}", *values)
        return [
            Invocation(id, tool, json.loads(arguments), state, outcome and json.loads(outcome))
            for id, tool, arguments, state, outcome in rows
        ]
