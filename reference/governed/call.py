"""The one paid request of an invocation. It is never redirected or repeated."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

import httpx

from ..binary import EXTENSIONS
from ..core.errors import MediaError
from ..core.host import Host
from ..core.http import Request
from ..core.values import JsonObject
from ..download.writer import PendingFile, pending_file
from ..proxies import ProxyChooser
from ..safety.caps import off_the_loop
from ..session import Session
from ..wire.start import StartPlan
from .outcomes import Failure, success
from .records import Artifact, Caller, Invocation
from .references import read_references
from .reply import read_media, rescue
from .store import Store
from .tools import GovernedTool

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class PaidCall:
    host: Host
    store: Store
    tool: GovernedTool
    caller: Caller
    invocation: Invocation

    async def make(self) -> JsonObject:
        """The outcome, once it is stored. A Failure ends the invocation; a MediaError is the host's fault."""
        id, media_type, caller = self.invocation.id, self.tool.media_type, self.caller
        name = f"generated-{id}.{EXTENSIONS[media_type]}"
        draft = Artifact(id, caller.conversation.key, caller.run, "model_output", name, media_type)
        with pending_file(self.store.folder_of(id)) as pending:
            try:
                await self._generate(pending)
                artifact = replace(draft, size_bytes=pending.size, sha256=pending.sha256, attached=True)
                outcome = success(self.tool.name, id, artifact)
                await self.store.publish(pending, artifact, outcome)
            except BaseException:
                await off_the_loop(pending.size, rescue, pending, id, self.store.rescue_dir)
                raise
        return outcome

    async def _generate(self, pending: PendingFile) -> None:
        timeout_ms = self.tool.timeout_ms
        if self.caller.deadline_ms is not None:
            timeout_ms = min(timeout_ms, int(self.caller.deadline_ms - self.host.clock.now_ms()))
        host = replace(self.host, transport=self.host.transport or partial(ProxyChooser, use_proxies=False))
        session = Session(host, self.tool.service, {"timeout_ms": timeout_ms})
        try:
            session.check_credentials()
        except MediaError:
            raise Failure("tool.media.permission") from None
        try:
            await session.run(partial(self._send, session, pending))
        except MediaError as error:
            if error.code not in ("timeout", "transport", "too_large"):
                raise
            raise Failure(f"tool.media.{error.code}") from None

    async def _send(self, session: Session, pending: PendingFile) -> None:
        call, tool = session.call, self.tool
        plan = StartPlan(tool.entry, tool.verb_arguments(self.invocation.arguments), {}, variant=None)
        async with call.deadline(call.timing.timeout_ms):
            references = await read_references(self.host, self.store, tool, self.caller, self.invocation)
            request = plan.request(session.api, tool.input_files(references))
            if self.host.clock.now_ms() >= call.deadline_ms:
                raise TimeoutError
            await self._mark_sent()
            try:
                await call.pay(_as_one_hop(request), partial(read_media, tool, pending))
            except MediaError as error:
                raise TimeoutError if isinstance(error.__cause__, httpx.TimeoutException) else error from None

    async def _mark_sent(self) -> None:
        await asyncio.sleep(0)  # a cancelled call ends here, while it can still be taken up again
        # The turn rules out a second sender, unless the file system does not keep locks.
        if not await self.store.journal.move(self.invocation.id, "approved", "sent"):
            raise MediaError("save_failed", "another process sent this call. Keep the store on a local disk")
        self.host.on_event(self.invocation.event("tool.call.started"))


def _as_one_hop(request: Request) -> Request:
    async def limit_connecting(hop: httpx.Request) -> None:
        hop.extensions["timeout"] = {"connect": CONNECT_SECONDS}

    return replace(request, follows_redirects=False, before_hop=limit_connecting)
