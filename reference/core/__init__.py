"""The `core` capability, whole. Start at call.py. Nothing here imports another layer."""
