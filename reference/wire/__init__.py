"""The `wire` capability (specs/wire.md)."""
