// How an invocation ends (OUTCOME-1 to OUTCOME-3).

const UNSENT = "Nothing was sent.";
const CHARGED = "The request may have been charged.";

// For each reason code: the status, the kind and the message.
const FAILURES = {
  "tool.arguments_invalid": ["failed", "invalid_arguments", `The arguments do not fit the tool. ${UNSENT}`],
  "tool.media.reference_unavailable": ["failed", "invalid_arguments", `A reference image is not available. ${UNSENT}`],
  "tool.media.reference_invalid": [
    "failed",
    "invalid_arguments",
    `A reference is not a PNG, JPEG or WebP image. ${UNSENT}`,
  ],
  "tool.media.reference_too_large": ["failed", "invalid_arguments", `The reference images are too large. ${UNSENT}`],
  "policy.scope.missing": ["denied", "permission", `The caller lacks a scope that this call needs. ${UNSENT}`],
  "approval.denied": ["denied", "permission", `Approval was denied. ${UNSENT}`],
  "approval.expired": ["denied", "permission", `The request for approval expired. ${UNSENT}`],
  "approval.cancelled": ["denied", "permission", `The request for approval was cancelled. ${UNSENT}`],
  "tool.media.permission": ["failed", "permission", "The provider's key is missing or was not accepted."],
  "tool.media.rejected": ["failed", "invalid_arguments", "The provider rejected the request."],
  "tool.media.upstream": ["failed", "upstream_error", `The provider failed. ${CHARGED}`],
  "tool.media.timeout": ["failed", "timeout", `The call timed out. ${CHARGED}`],
  "tool.media.transport": ["unavailable", "transport", `The connection to the provider failed. ${CHARGED}`],
  "tool.media.invalid": ["failed", "output_invalid", `The reply was not a whole file of the right type. ${CHARGED}`],
  "tool.media.too_large": ["failed", "output_too_large", `The file was too large. ${CHARGED}`],
  "tool.media.not_stored": ["failed", "storage", `The file could not be stored. ${CHARGED}`],
  "tool.outcome_unknown": [
    "uncertain",
    "outcome_unknown",
    `The call was interrupted, and is not sent again. ${CHARGED}`,
  ],
};

/** Thrown to end an invocation. It holds a reason code alone, so no other text can reach an outcome. */
export class Fault extends Error {
  constructor(reason) {
    super(reason);
    this.reason = reason;
  }
}

export function failure(action, invocation_id, reason_code) {
  const [status, kind, message] = FAILURES[reason_code];
  const remediation = kind === "invalid_arguments" ? "modify_arguments" : "none";
  return {
    status,
    action,
    ...(invocation_id && { invocation_id }),
    reason_code,
    kind,
    message,
    retryable: false,
    remediation,
  };
}

export function success(action, invocation_id, { id, sha256, sizeBytes, mediaType }) {
  const result = { artifact_id: id, sha256, size_bytes: sizeBytes, media_type: mediaType };
  return {
    status: "succeeded",
    action,
    invocation_id,
    result,
    text: JSON.stringify({ ...result, attached_to_reply: true }),
  };
}
