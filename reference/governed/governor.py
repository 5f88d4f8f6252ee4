"""Takes a tool call through scopes, approval and the journal to its one request.

Invariant: a request leaves only after its invocation is marked `sent` on the disk, and that mark is made once.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import get_args

from ..binary import EXTENSIONS
from ..core.errors import MediaError
from ..core.values import JsonObject
from ..download.writer import pending_file
from ..engine import Engine
from . import outcomes, references
from .call import generate
from .outcomes import Failure
from .records import ApprovalRequest, Artifact, Caller, Conversation, Decision, Invocation, ToolCall, digest
from .store import UNTRUSTED, Store
from .tools import NEWEST, REFERENCES, SCOPES, VERSIONS, GovernedTool, Reference, tools_of

Approver = Callable[[ApprovalRequest], Awaitable[Decision | None]]


class Governor:
    """Without an `approver`, or if it answers None, a call waits for `decide`. New conversations get `version`."""

    def __init__(
        self, media: Engine, store: Store, approver: Approver | None = None, version: str = NEWEST
    ) -> None:
        if version not in VERSIONS:
            known = " or ".join(VERSIONS)
            raise MediaError("invalid_argument", f'no tool has version "{version}". Use {known}')
        self.store = store
        self._host = media.host
        self._tools = tools_of(media.styles)
        self._journal = store.journal
        self._approver = approver
        self._version = version

    def roster(self, conversation: Conversation) -> list[JsonObject]:
        version = self._journal.pinned_version(conversation, self._version)
        return [
            tool.definition(version)
            for tool in self._tools.values()
            if not tool.style.auth.lacks_key(self._host.env)
        ]

    async def decide(self, conversation: Conversation, invocation_id: str, decision: Decision) -> bool:
        """False if the conversation has no such invocation waiting: only the first decision counts."""
        if decision not in get_args(Decision):
            raise MediaError("invalid_argument", f"a decision is one of: {', '.join(get_args(Decision))}")
        invocation = self._journal.find(invocation_id)
        if invocation is None or invocation.conversation != conversation.key:
            return False
        if decision == "approved":
            return await self._journal.move(invocation_id, "waiting", "approved")
        refusal = outcomes.failure(invocation.tool, f"approval.{decision}", invocation_id)
        return await self._journal.move(invocation_id, "waiting", "finished", refusal)

    async def dispatch(self, caller: Caller, call: ToolCall) -> JsonObject:
        """The call's outcome. It is safe to dispatch a call again, from any process, whatever became of it."""
        if call.tool not in self._tools:
            raise MediaError("invalid_argument", f'no style governs a tool named "{call.tool}"')
        tool, conversation = self._tools[call.tool], caller.conversation
        version = self._journal.pinned_version(conversation, self._version)
        try:
            if not set(SCOPES) <= set(caller.scopes):
                raise Failure("policy.scope.missing")
            arguments = tool.checked(call.args, version)
        except Failure as refusal:
            return outcomes.failure(tool.name, refusal.reason_code)
        identity = digest(
            conversation.key, caller.run, call.step, call.call_id, tool.name, version, call.args
        )
        invocation = await self._journal.enter(identity, conversation, version, tool.name, arguments)
        if invocation.state == "waiting":
            await self._ask(conversation, invocation)
        if settled := _settled(self._latest(invocation)):
            return settled
        async with self.store.turn(conversation):
            invocation = self._latest(invocation)
            if invocation.state == "sent":  # and its sender is gone, since we have the turn
                return await self._fail(invocation, "tool.outcome_unknown", "tool.call.uncertain")
            return _settled(invocation) or await self._execute(tool, caller, invocation)

    async def _ask(self, conversation: Conversation, invocation: Invocation) -> None:
        self._emit("approval.requested", invocation, arguments=dict(invocation.arguments))
        request = ApprovalRequest(invocation.id, invocation.tool, invocation.arguments)
        if self._approver and (decision := await self._approver(request)) is not None:
            await self.decide(conversation, invocation.id, decision)

    async def _execute(self, tool: GovernedTool, caller: Caller, invocation: Invocation) -> JsonObject:
        self._emit("tool.call.authorized", invocation)
        try:
            with self.store.drafting(invocation.id):
                artifact = await self._generate(tool, caller, invocation)
                outcome = outcomes.success(tool.name, invocation.id, artifact)
                await self.store.publish(artifact, outcome)
        except Failure as failure:
            return await self._fail(invocation, failure.reason_code, "tool.call.finished")
        except MediaError:
            if self._latest(invocation).state != "sent":
                raise  # the host can mend this and dispatch again
            return await self._fail(invocation, "tool.media.not_stored", "tool.call.finished")
        self._emit("tool.call.finished", invocation, status=outcome["status"])
        return outcome

    async def _generate(self, tool: GovernedTool, caller: Caller, invocation: Invocation) -> Artifact:
        async def read_references() -> list[Reference]:
            ids, now = invocation.arguments.get(REFERENCES, ()), self._host.clock.unix_time()
            found = []
            for artifact in references.eligible(self.store, caller, ids, tool, now):
                found.append(await references.read(self.store, artifact))
                self._emit("artifact.read", invocation, artifact_id=artifact.id)
            return found

        async def mark_sent() -> None:
            await asyncio.sleep(0)  # a cancelled call ends here, while it can still be taken up again
            # The turn rules out a second sender, unless the file system does not keep locks.
            if not await self._journal.move(invocation.id, "approved", "sent"):
                raise MediaError(
                    "save_failed", "another process sent this call. Keep the store on a local disk"
                )
            self._emit("tool.call.started", invocation)

        with pending_file(self.store.folder_of(invocation.id)) as pending:
            arguments, deadline_ms = invocation.arguments, caller.deadline_ms
            await generate(self._host, tool, arguments, pending, read_references, mark_sent, deadline_ms)
            await self.store.seal(pending)
        owner = invocation.id, caller.conversation.key, caller.run, "model_output", UNTRUSTED
        name = f"generated-{invocation.id}.{EXTENSIONS[tool.media_type]}"
        facts = name, tool.media_type, pending.size, pending.sha256
        return Artifact(*owner, *facts, attached=True, expires_at=None)

    async def _fail(self, invocation: Invocation, reason_code: str, event: str) -> JsonObject:
        outcome = outcomes.failure(invocation.tool, reason_code, invocation.id)
        await self._journal.move(invocation.id, self._latest(invocation).state, "finished", outcome)
        self._emit(event, invocation, status=outcome["status"])
        return outcome

    def _latest(self, invocation: Invocation) -> Invocation:
        return self._journal.find(invocation.id) or invocation

    def _emit(self, name: str, invocation: Invocation, **more: object) -> None:
        self._host.on_event({"name": name, "tool": invocation.tool, "invocation_id": invocation.id, **more})


def _settled(invocation: Invocation) -> JsonObject | None:
    """The answer for an invocation that needs no turn."""
    if invocation.state == "waiting":
        return outcomes.waiting(invocation.tool, invocation.id)
    return invocation.outcome
