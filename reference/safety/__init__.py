"""The `safety` capability (specs/safety.md)."""
