"""What a dispatch answers. A message follows from its reason code alone, so no outside text is in one."""

import json

from ..core.values import JsonObject
from .records import Artifact

_UNSENT = "Nothing was sent."
_CHARGED = "The request may have been charged, so ask the user before repeating it."
_BAD_ARGUMENTS = "invalid_arguments"
# For each reason code: its kind, and its message.
_REASONS = {
    "tool.arguments_invalid": (_BAD_ARGUMENTS, f"The arguments do not fit the tool's schema. {_UNSENT}"),
    "policy.scope.missing": ("permission", f"This run lacks a scope that the call needs. {_UNSENT}"),
    "approval.denied": ("permission", f"Approval was denied. {_UNSENT}"),
    "approval.expired": ("permission", f"The request for approval expired. {_UNSENT}"),
    "approval.cancelled": ("permission", f"The request for approval was withdrawn. {_UNSENT}"),
    "tool.media.reference_unavailable": (
        _BAD_ARGUMENTS,
        f"A reference is not available. Use an image from this conversation. {_UNSENT}",
    ),
    "tool.media.reference_invalid": (_BAD_ARGUMENTS, f"A reference is not a PNG, JPEG or WebP. {_UNSENT}"),
    "tool.media.reference_too_large": (_BAD_ARGUMENTS, f"Use fewer or smaller references. {_UNSENT}"),
    "tool.media.permission": (
        "permission",
        "The provider's key is missing or was refused. Check its access.",
    ),
    "tool.media.rejected": (_BAD_ARGUMENTS, "The provider refused this request."),
    "tool.media.upstream": ("upstream_error", f"The provider is unavailable or out of quota. {_CHARGED}"),
    "tool.media.timeout": ("timeout", f"The generation ran out of time. {_CHARGED}"),
    "tool.media.transport": ("transport", f"The connection to the provider failed. {_CHARGED}"),
    "tool.media.invalid": ("output_invalid", f"The provider sent wrong or incomplete media. {_CHARGED}"),
    "tool.media.too_large": ("output_too_large", f"The media is over the limit. {_CHARGED}"),
    "tool.media.not_stored": ("storage", f"The media could not be stored. {_CHARGED}"),
    "tool.outcome_unknown": ("outcome_unknown", f"The call was cut short, with no known result. {_CHARGED}"),
}
_STATUS_OF_KIND = {"transport": "unavailable", "outcome_unknown": "uncertain"}


class Failure(Exception):
    """Ends an invocation. Its text is a reason code, and nothing else."""


def failure(tool: str, reason_code: str, invocation_id: str | None = None) -> JsonObject:
    kind, message = _REASONS[reason_code]
    is_denied = reason_code.startswith(("policy.", "approval."))
    return {
        "status": "denied" if is_denied else _STATUS_OF_KIND.get(kind, "failed"),
        "action": tool,
        **({"invocation_id": invocation_id} if invocation_id else {}),
        "reason_code": reason_code,
        "kind": kind,
        "message": message,
        "retryable": False,
        "remediation": "modify_arguments" if kind == _BAD_ARGUMENTS else "none",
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
    return waiting(tool, invocation_id) | {"status": "succeeded", "result": result, "text": text}
