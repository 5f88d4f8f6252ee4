"""What a dispatch answers. A message follows from its reason code alone, so no outside text is in one."""

import json
from typing import NamedTuple

from ..core.values import JsonObject
from .records import Artifact

_UNSENT = "Nothing was sent."
_CHARGED = "The request may have been charged, so ask the user before repeating it."


class _Reason(NamedTuple):
    status: str
    kind: str
    message: str


_BAD_ARGUMENTS = "invalid_arguments"
_REASONS = {
    "tool.arguments_invalid": _Reason(
        "failed", _BAD_ARGUMENTS, f"The arguments do not fit the tool's schema. {_UNSENT}"
    ),
    "policy.scope.missing": _Reason(
        "denied", "permission", f"This run lacks a scope that the call needs. {_UNSENT}"
    ),
    "approval.denied": _Reason("denied", "permission", f"Approval was denied. {_UNSENT}"),
    "approval.expired": _Reason("denied", "permission", f"The request for approval expired. {_UNSENT}"),
    "approval.cancelled": _Reason(
        "denied", "permission", f"The request for approval was withdrawn. {_UNSENT}"
    ),
    "tool.media.reference_unavailable": _Reason(
        "failed",
        _BAD_ARGUMENTS,
        f"A reference is not available. Use an image from this conversation. {_UNSENT}",
    ),
    "tool.media.reference_invalid": _Reason(
        "failed", _BAD_ARGUMENTS, f"A reference is not a PNG, JPEG or WebP image. {_UNSENT}"
    ),
    "tool.media.reference_too_large": _Reason(
        "failed", _BAD_ARGUMENTS, f"The references are too large. Use fewer or smaller ones. {_UNSENT}"
    ),
    "tool.media.permission": _Reason(
        "failed", "permission", "The provider's key is missing or was refused. Check it and its model access."
    ),
    "tool.media.rejected": _Reason("failed", _BAD_ARGUMENTS, "The provider refused this request."),
    "tool.media.upstream": _Reason(
        "failed", "upstream_error", f"The provider is unavailable or out of quota. {_CHARGED}"
    ),
    "tool.media.timeout": _Reason("failed", "timeout", f"The generation ran out of time. {_CHARGED}"),
    "tool.media.transport": _Reason(
        "unavailable", "transport", f"The connection to the provider failed. {_CHARGED}"
    ),
    "tool.media.invalid": _Reason(
        "failed", "output_invalid", f"The provider sent wrong or incomplete media. {_CHARGED}"
    ),
    "tool.media.too_large": _Reason("failed", "output_too_large", f"The media is over the limit. {_CHARGED}"),
    "tool.media.not_stored": _Reason("failed", "storage", f"The media could not be stored. {_CHARGED}"),
    "tool.outcome_unknown": _Reason(
        "uncertain", "outcome_unknown", f"The call was interrupted, and its result is unknown. {_CHARGED}"
    ),
}


class Failure(Exception):
    """Ends an invocation. It holds a reason code and nothing else."""

    def __init__(self, reason_code: str) -> None:
        self.reason_code = reason_code


def failure(tool: str, reason_code: str, invocation_id: str | None = None) -> JsonObject:
    reason = _REASONS[reason_code]
    return {
        "status": reason.status,
        "action": tool,
        **({"invocation_id": invocation_id} if invocation_id else {}),
        "reason_code": reason_code,
        "kind": reason.kind,
        "message": reason.message,
        "retryable": False,
        "remediation": "modify_arguments" if reason.kind == _BAD_ARGUMENTS else "none",
    }


def waiting(tool: str, invocation_id: str) -> JsonObject:
    return {"status": "waiting_for_approval", "action": tool, "invocation_id": invocation_id}


def success(tool: str, invocation_id: str, artifact: Artifact) -> JsonObject:
    result = {
        "artifact_id": artifact.id,
        "sha256": artifact.sha256,
        "size_bytes": artifact.size_bytes,
        "media_type": artifact.media_type,
    }
    text = json.dumps({**result, "attached_to_reply": True})
    return {
        "status": "succeeded",
        "action": tool,
        "invocation_id": invocation_id,
        "result": result,
        "text": text,
    }
