"""The `core` capability (specs/core.md), whole. Start at engine.py. Nothing here imports another layer."""
