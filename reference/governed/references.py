"""From artifact ids to image bytes. Every record is judged before any byte is read."""

import asyncio

from ..binary import sniff
from ..core.errors import MediaError
from ..core.host import Host
from .outcomes import Failure
from .records import Caller, Invocation
from .store import Store
from .tools import REFERENCES, GovernedTool

_ORIGINS = ("upload", "model_output", "sandbox_export")
_TYPES = ("image/png", "image/jpeg", "image/webp")


async def read_references(
    host: Host, store: Store, tool: GovernedTool, caller: Caller, invocation: Invocation
) -> list[tuple[str, bytes]]:
    """Each one's media type and bytes."""
    ids, now = invocation.arguments.get(REFERENCES, ()), host.clock.unix_time()
    if ids and "artifact.read" not in caller.scopes:
        raise Failure("policy.scope.missing")
    artifacts, found, total = [], [], 0
    for id in ids:
        artifact = store.artifact(caller.conversation, id)
        # One code for all of these, so that a model cannot learn whether another's artifact exists.
        if (
            artifact is None
            or artifact.run is None
            or artifact.origin not in _ORIGINS
            or (artifact.expires_at is not None and artifact.expires_at <= now)
        ):
            raise Failure("tool.media.reference_unavailable")
        if artifact.media_type not in _TYPES or artifact.size_bytes == 0:
            raise Failure("tool.media.reference_invalid")
        total += artifact.size_bytes
        if artifact.size_bytes > tool.max_reference_bytes or total > tool.max_total_reference_bytes:
            raise Failure("tool.media.reference_too_large")
        artifacts.append(artifact)
    for artifact in artifacts:
        try:
            content = await asyncio.to_thread(store.read, artifact)
        except MediaError:
            raise Failure("tool.media.reference_unavailable") from None
        if (info := sniff(content)) is None or info.mime_type != artifact.media_type:
            raise Failure("tool.media.reference_invalid")
        host.on_event(invocation.event("artifact.read", artifact_id=artifact.id))
        found.append((artifact.media_type, content))
    return found
