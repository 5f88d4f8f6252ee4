"""What each invocation has come to. Its state only moves forward: waiting, approved, sent, finished."""

import json
import uuid
from contextlib import suppress

from ..core.values import JsonObject
from .database import Database
from .records import Conversation, Invocation, State

_COLUMNS = "id, conversation, tool, arguments, state, outcome"
_PIN = "INSERT OR IGNORE INTO rosters VALUES (?, ?)"
_ENTER = "INSERT OR IGNORE INTO invocations VALUES (?, ?, ?, ?, ?, 'waiting', NULL)"


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pinned_version(self, conversation: Conversation, if_new: str) -> str:
        """It never waits. If the store is locked, `enter` pins a new conversation later."""
        statement = "SELECT version FROM rosters WHERE conversation = ?"
        if not self._database.query(statement, conversation.key):
            with self._database.writing_if_free() as free:
                if free:
                    self._database.query(_PIN, conversation.key, if_new)
        pinned = self._database.query(statement, conversation.key)
        return str(pinned[0][0]) if pinned else if_new

    async def enter(
        self, identity: str, conversation: Conversation, version: str, tool: str, arguments: JsonObject
    ) -> Invocation:
        """The invocation with this identity, which is recorded if it is new."""
        if not self._where("identity = ?", identity):
            row = str(uuid.uuid4()), identity, conversation.key, tool, json.dumps(arguments)
            async with self._database.writing():
                self._database.query(_PIN, conversation.key, version)
                self._database.query(_ENTER, *row)
        return self._where("identity = ?", identity)[0]

    def find(self, id: str) -> Invocation | None:
        return next(iter(self._where("id = ?", id)), None)

    def under_way(self, conversation_key: str) -> list[Invocation]:
        return self._where("conversation = ? AND state IN ('approved', 'sent')", conversation_key)

    async def move(self, id: str, source: State, target: State, outcome: JsonObject | None = None) -> bool:
        """False if the invocation was no longer in `source`."""
        async with self._database.writing(durably=target == "sent"):
            return self.move_in_transaction(id, source, target, outcome)

    def move_in_transaction(self, id: str, source: State, target: State, outcome: JsonObject | None) -> bool:
        statement = "UPDATE invocations SET state = ?, outcome = ? WHERE id = ? AND state = ?"
        self._database.query(statement, target, outcome and json.dumps(outcome), id, source)
        return self._database.query("SELECT changes()") == [(1,)]

    def _where(self, condition: str, *values: object) -> list[Invocation]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM invocations WHERE {condition}", *values)
        with self._database.faults():
            return [_invocation(*row) for row in rows]


def _invocation(
    id: str, conversation: str, tool: str, arguments: str, state: State, outcome: str | None
) -> Invocation:
    with suppress(ValueError, TypeError, KeyError):
        given, ending = json.loads(arguments), json.loads(outcome or "null")
        if given["prompt"] and (state != "finished" or ending["status"]):
            return Invocation(id, conversation, tool, given, state, ending)
    raise ValueError(f"the record of invocation {id} is damaged. Restore store.sqlite")
