"""The runner: drives adapters through cases, and hands what happened to the judge."""
