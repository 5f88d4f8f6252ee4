"""The `download` capability (specs/download.md)."""
