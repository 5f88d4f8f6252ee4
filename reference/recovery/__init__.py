"""The `recovery` capability (specs/recovery.md)."""
