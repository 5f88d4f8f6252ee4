"""From artifact ids to image bytes. Every record is judged before any byte is read."""

import asyncio
from collections.abc import Sequence

from ..binary import sniff
from ..core.errors import MediaError
from .outcomes import Failure
from .records import Artifact, Caller
from .store import Store
from .tools import GovernedTool, Reference

_ORIGINS = ("upload", "model_output", "sandbox_export")
_TYPES = ("image/png", "image/jpeg", "image/webp")


def eligible(
    store: Store, caller: Caller, ids: Sequence[str], tool: GovernedTool, now: float
) -> list[Artifact]:
    if ids and "artifact.read" not in caller.scopes:
        raise Failure("policy.scope.missing")
    artifacts, total = [], 0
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
    return artifacts


async def read(store: Store, artifact: Artifact) -> Reference:
    try:
        content = await asyncio.to_thread(store.read, artifact)
    except MediaError:
        raise Failure("tool.media.reference_unavailable") from None
    if (info := sniff(content)) is None or info.mime_type != artifact.media_type:
        raise Failure("tool.media.reference_invalid")
    return Reference(artifact.media_type, content)
