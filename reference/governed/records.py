"""The values that the host, the governor and the store pass to one another."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from ..core.values import JsonObject, canonical

Decision = Literal["approved", "denied", "expired", "cancelled"]
# Once `sent`, the request may have left, and there is no way back.
State = Literal["waiting", "approved", "sent", "finished"]


def digest(*parts: object) -> str:
    return hashlib.sha256(canonical(list(parts)).encode(errors="surrogatepass")).hexdigest()


@dataclass(frozen=True)
class Conversation:
    tenant: str
    principal: str
    session: str

    @property
    def key(self) -> str:
        return digest(self.tenant, self.principal, self.session)


@dataclass(frozen=True)
class Caller:
    conversation: Conversation
    run: str
    scopes: Collection[str]
    deadline_ms: float | None = None  # the run's own, on the host's clock


@dataclass(frozen=True)
class ToolCall:
    tool: str
    args: Any  # as the model wrote them
    call_id: str
    step: int = 1


@dataclass(frozen=True)
class ApprovalRequest:
    invocation_id: str
    tool: str
    arguments: JsonObject


@dataclass(frozen=True)
class Invocation:
    id: str
    conversation: str  # its key
    tool: str
    arguments: JsonObject  # with their defaults: what is approved is what is sent
    state: State
    outcome: JsonObject | None

    def event(self, name: str, **more: object) -> JsonObject:
        return {"name": name, "tool": self.tool, "invocation_id": self.id, **more}


@dataclass(frozen=True)
class Artifact:
    id: str
    conversation: str  # its key
    run: str | None  # None for an upload that was never sent
    origin: str
    name: str
    media_type: str
    trust: str = "EXTERNAL_UNTRUSTED"
    size_bytes: int = 0  # this and `sha256` are known once its file is whole
    sha256: str = ""
    attached: bool = False
    expires_at: float | None = None  # Unix time
