"""The `governed` capability (specs/governed.md): paid tools behind scopes, approval and a journal."""

from .governor import Governor
from .records import ApprovalRequest, Artifact, Caller, Conversation, Decision, ToolCall
from .store import Store

__all__ = [
    "ApprovalRequest",
    "Artifact",
    "Caller",
    "Conversation",
    "Decision",
    "Governor",
    "Store",
    "ToolCall",
]
