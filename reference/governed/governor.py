"""Takes a tool call through scopes, approval and the journal to its one request.

Invariant: a request leaves only after its invocation is marked `sent` on the disk, and that mark is made once.
"""

from collections.abc import Awaitable, Callable
from typing import get_args

from ..core.errors import MediaError
from ..core.values import JsonObject
from ..engine import Engine
from . import outcomes
from .call import PaidCall
from .outcomes import Failure
from .records import ApprovalRequest, Caller, Conversation, Decision, Invocation, ToolCall, digest
from .store import Store
from .tools import NEWEST, SCOPES, VERSIONS, GovernedTool, tools_of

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
            if not tool.service.auth.lacks_key(self._host.env)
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
            return outcomes.failure(tool.name, str(refusal))
        place = conversation.key, caller.run, call.step, call.call_id
        identity = digest(*place, tool.name, version, call.args)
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
        self._host.on_event(invocation.event("approval.requested", arguments=dict(invocation.arguments)))
        request = ApprovalRequest(invocation.id, invocation.tool, invocation.arguments)
        if self._approver and (decision := await self._approver(request)) is not None:
            await self.decide(conversation, invocation.id, decision)

    async def _execute(self, tool: GovernedTool, caller: Caller, invocation: Invocation) -> JsonObject:
        self._host.on_event(invocation.event("tool.call.authorized"))
        try:
            outcome = await PaidCall(self._host, self.store, tool, caller, invocation).make()
        except Failure as failure:
            return await self._fail(invocation, str(failure), "tool.call.finished")
        except MediaError:
            if self._latest(invocation).state != "sent":
                raise  # the host can mend this and dispatch again
            return await self._fail(invocation, "tool.media.not_stored", "tool.call.finished")
        finally:
            self.store.discard_unpublished(invocation.id)
        self._host.on_event(invocation.event("tool.call.finished", status=outcome["status"]))
        return outcome

    async def _fail(self, invocation: Invocation, reason_code: str, event: str) -> JsonObject:
        outcome = outcomes.failure(invocation.tool, reason_code, invocation.id)
        await self._journal.move(invocation.id, self._latest(invocation).state, "finished", outcome)
        self._host.on_event(invocation.event(event, status=outcome["status"]))
        return outcome

    def _latest(self, invocation: Invocation) -> Invocation:
        return self._journal.find(invocation.id) or invocation


def _settled(invocation: Invocation) -> JsonObject | None:
    """The answer for an invocation that needs no turn."""
    if invocation.state == "waiting":
        return outcomes.waiting(invocation.tool, invocation.id)
    return invocation.outcome
